#include "filter.h"

#include <checksum.h>
#include <stdio.h>

int main(void) {
  enum { N = 1001 };
  static const float weights[2 * RADIUS + 1] = {1, 6, 15, 20, 15, 6, 1};
  static float in[N], out[N];
  for (int i = 0; i < N; i++)
    in[i] = (float)(i % 17) / 8;
  filter(N, in, weights, out);
  printf("%u\n", checksum(out, N));
  return 0;
}
