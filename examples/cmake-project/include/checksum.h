#pragma once

/* A directive in a header takes effect in every file that includes it. */
static inline unsigned checksum(const float *values, int n) {
  unsigned sum = 0;
#pragma loopwright unroll(4)
  for (int i = 0; i < n; i++)
    sum = sum * 31u + (unsigned)(values[i] * 64);
  return sum;
}
