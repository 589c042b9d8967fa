#include "harness.h"

void box_blur(const uint8_t *src, uint8_t *dst, int width, int height, int radius);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int width = large ? 1280 : 160, height = large ? 720 : 120, radius = large ? 2 : 1;
    const int reps = large ? 1 : 140;

    uint8_t *src = bench_alloc(width * height * 3, sizeof *src);
    uint8_t *dst = bench_alloc(width * height * 3, sizeof *dst);
    bench_fill_u8(src, width * height * 3);

    bench_start();
    for (int r = 0; r < reps; r++)
        box_blur(src, dst, width, height, radius);
    bench_stop();

    bench_hash(dst, width * height * 3 * sizeof *dst);
    return bench_report();
}
