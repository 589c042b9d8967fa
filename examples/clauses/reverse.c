void negate(int n, float *x) {
#pragma loopwright reverse
  for (int i = 0; i < n; i++)
    x[i] = -x[i];
}
