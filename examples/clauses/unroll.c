unsigned hash(const unsigned char *bytes, int n) {
  unsigned h = 0;
#pragma loopwright unroll(4)
  for (int i = 0; i < n; i++)
    h = h * 31 + bytes[i];
  return h;
}
