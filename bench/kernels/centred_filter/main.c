#include "harness.h"

void centred_filter(const float *in, float *out, int n, const float *taps, int radius);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 1000003 : 4001, radius = large ? 31 : 15;
    const int reps = large ? 2 : 1000;

    float *in = bench_alloc(n, sizeof *in);
    float *taps = bench_alloc(2 * radius + 1, sizeof *taps);
    float *out = bench_alloc(n, sizeof *out);
    bench_fill_f32(in, n, -1, 1);
    bench_fill_f32(taps, 2 * radius + 1, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        centred_filter(in, out, n, taps, radius);
    bench_stop();

    bench_hash_f32(out, n);
    return bench_report();
}
