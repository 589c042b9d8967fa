#include "harness.h"

void recursive_blur(int h, int w, const float *in, float *rows, float *out, float a0, float a1,
                    float b1, float b2);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int h = large ? 1080 : 128, w = large ? 1920 : 190;
    const int reps = large ? 3 : 470;

    float *in = bench_alloc(h * w, sizeof *in);
    float *rows = bench_alloc(h * w, sizeof *rows);
    float *out = bench_alloc(h * w, sizeof *out);
    bench_fill_f32(in, h * w, 0, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        recursive_blur(h, w, in, rows, out, 0.11f, 0.05f, 1.2f, -0.36f);
    bench_stop();

    bench_hash_f32(out, h * w);
    return bench_report();
}
