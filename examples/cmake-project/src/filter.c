#include "filter.h"

void filter(int n, const float *in, const float *weights, float *out) {
#pragma loopwright split jam(8)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
      if (i + k >= 0 && i + k < n)
        sum += weights[k + RADIUS] * in[i + k];
    out[i] = sum;
  }
}
