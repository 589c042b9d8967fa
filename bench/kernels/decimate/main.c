#include "harness.h"

void decimate(const float *in, float *out, int count, const float *taps, int num_taps, int factor);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int count = large ? 200000 : 500, num_taps = large ? 96 : 31, factor = large ? 4 : 2;
    const int reps = large ? 9 : 15000;

    float *in = bench_alloc(count * factor + num_taps, sizeof *in);
    float *taps = bench_alloc(num_taps, sizeof *taps);
    float *out = bench_alloc(count, sizeof *out);
    bench_fill_f32(in, count * factor + num_taps, -1, 1);
    bench_fill_f32(taps, num_taps, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        decimate(in, out, count, taps, num_taps, factor);
    bench_stop();

    bench_hash_f32(out, count);
    return bench_report();
}
