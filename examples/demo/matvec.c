void matvec(int rows, int cols, const float *a, const float *x, float *y) {
#pragma loopwright jam(8)
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int j = 0; j < cols; j++)
      sum += a[i * cols + j] * x[j];
    y[i] = sum;
  }
}
