void scale_and_sum(int n, float *restrict x, float *restrict running) {
#pragma loopwright distribute
  for (int i = 1; i < n; i++) {
    x[i] *= 2;
    running[i] = running[i - 1] + x[i];
  }
}
