/* Max pooling without padding, one plane a channel. */
#include <float.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

#pragma loopwright auto
void max_pool(const float *in, float *out, int channels, int h, int w, int window, int stride)
{
    int oh = (h - window) / stride + 1, ow = (w - window) / stride + 1;

    for (int c = 0; c < channels; c++)
        for (int y = 0; y < oh; y++)
            for (int x = 0; x < ow; x++) {
                float best = -FLT_MAX;
                for (int i = 0; i < window; i++)
                    for (int j = 0; j < window; j++)
                        best = MAX(best, in[(c * h + y * stride + i) * w + x * stride + j]);
                out[(c * oh + y) * ow + x] = best;
            }
}
