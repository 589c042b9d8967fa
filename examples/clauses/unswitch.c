void gain(float *x, int n, float factor, int invert) {
#pragma loopwright unswitch
  for (int i = 0; i < n; i++) {
    x[i] *= factor;
    if (invert)
      x[i] = -x[i];
  }
}
