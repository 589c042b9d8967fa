/* The tutorial's loop, which has no directive yet. */
void filter(const float *x, float *y, int n, const float *taps, int radius) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
      if (i + k >= 0 && i + k < n)
        sum += taps[k + radius] * x[i + k];
    y[i] = sum;
  }
}
