/* A box blur of interleaved RGB pixels that repeats the edge. */
#include <stdint.h>

static inline int clampi(int v, int lo, int hi)
{
    if (v < lo)
        return lo;
    return v > hi ? hi : v;
}

#pragma loopwright auto
void box_blur(const uint8_t *src, uint8_t *dst, int width, int height, int radius)
{
    const int area = (2 * radius + 1) * (2 * radius + 1);

    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++) {
                int sum = 0;
                for (int dy = -radius; dy <= radius; dy++)
                    for (int dx = -radius; dx <= radius; dx++) {
                        int sy = clampi(y + dy, 0, height - 1);
                        int sx = clampi(x + dx, 0, width - 1);
                        sum += src[(sy * width + sx) * 3 + c];
                    }
                dst[(y * width + x) * 3 + c] = (uint8_t)(sum / area);
            }
}
