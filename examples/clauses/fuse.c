void square_and_shift(int n, const float *x, float *squares, float *shifted) {
#pragma loopwright fuse
  for (int i = 0; i < n; i++)
    squares[i] = x[i] * x[i];
  for (int k = 0; k < n; k++)
    shifted[k] = squares[k] + 1;
}
