#include "harness.h"

void match_blocks(const uint8_t *left, const uint8_t *right, uint8_t *disparity, int width,
                  int height, int half, int range);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int width = large ? 400 : 120, height = large ? 240 : 60;
    const int half = large ? 3 : 2, range = large ? 32 : 12;
    const int reps = large ? 1 : 48;

    uint8_t *left = bench_alloc(width * height, sizeof *left);
    uint8_t *right = bench_alloc(width * height, sizeof *right);
    uint8_t *disparity = bench_alloc(width * height, sizeof *disparity);
    bench_fill_u8(left, width * height);
    bench_fill_u8(right, width * height);

    bench_start();
    for (int r = 0; r < reps; r++)
        match_blocks(left, right, disparity, width, height, half, range);
    bench_stop();

    bench_hash(disparity, width * height * sizeof *disparity);
    return bench_report();
}
