void smooth(const float *x, float *y, int n) {
#pragma loopwright split
  for (int i = 0; i < n; i++) {
    const float left = i > 0 ? x[i - 1] : x[i];
    const float right = i < n - 1 ? x[i + 1] : x[i];
    y[i] = (left + x[i] + right) / 3;
  }
}
