/* Stereo matching: the disparity with the least sum of absolute differences over a window. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#pragma loopwright auto
void match_blocks(const uint8_t *left, const uint8_t *right, uint8_t *disparity, int width,
                  int height, int half, int range)
{
    for (int y = half; y < height - half; y++) {
        for (int x = half + range; x < width - half; x++) {
            int best = INT_MAX, best_d = 0;
            for (int d = 0; d < range; d++) {
                int sad = 0;
                for (int v = -half; v <= half; v++)
                    for (int u = -half; u <= half; u++)
                        sad += abs(left[(y + v) * width + x + u] -
                                   right[(y + v) * width + x + u - d]);
                if (sad < best) {
                    best = sad;
                    best_d = d;
                }
            }
            disparity[y * width + x] = (uint8_t)best_d;
        }
    }
}
