void product(int n, const float *a, const float *b, float *c) {
#pragma loopwright tile(32, 32, 32) pack(b)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
