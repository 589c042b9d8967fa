#include "harness.h"

void max_pool(const float *in, float *out, int channels, int h, int w, int window, int stride);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int channels = large ? 64 : 16, side = large ? 113 : 27;
    const int reps = large ? 100 : 6400;

    float *in = bench_alloc(channels * side * side, sizeof *in);
    float *out = bench_alloc(channels * (side / 2) * (side / 2), sizeof *out);
    bench_fill_f32(in, channels * side * side, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        max_pool(in, out, channels, side, side, 3, 2);
    bench_stop();

    bench_hash_f32(out, channels * (side / 2) * (side / 2));
    return bench_report();
}
