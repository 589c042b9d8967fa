void differences(const int *x, int *d, int n) {
  int previous = 0;
#pragma loopwright peel(1)
  for (int i = 0; i < n; i++) {
    d[i] = x[i] ^ previous;
    previous = x[i];
  }
}
