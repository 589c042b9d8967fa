void transpose(int n, const float *restrict a, float *restrict t) {
#pragma loopwright tile(16, 16)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      t[j * n + i] = a[i * n + j];
}
