#include "harness.h"

void strided_conv(const float *in, const float *filters, float *out, int height, int width,
                  int in_ch, int out_ch, int size, int stride, int pad);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int side = large ? 112 : 28, in_ch = large ? 48 : 8, out_ch = large ? 96 : 16;
    const int reps = large ? 1 : 660;

    float *in = bench_alloc(side * side * in_ch, sizeof *in);
    float *filters = bench_alloc(out_ch * 9 * in_ch, sizeof *filters);
    float *out = bench_alloc(side * side / 4 * out_ch, sizeof *out);
    bench_fill_f32(in, side * side * in_ch, -1, 1);
    bench_fill_f32(filters, out_ch * 9 * in_ch, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        strided_conv(in, filters, out, side, side, in_ch, out_ch, 3, 2, 1);
    bench_stop();

    bench_hash_f32(out, side * side / 4 * out_ch);
    return bench_report();
}
