#include "harness.h"

void bicg(size_t rows, size_t cols, const float *A, const float *p, const float *r, float *q,
          float *s);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int rows = large ? 1500 : 124, cols = large ? 1300 : 116;
    const int reps = large ? 12 : 1700;

    float *a = bench_alloc(rows * cols, sizeof *a);
    float *p = bench_alloc(cols, sizeof *p);
    float *residual = bench_alloc(rows, sizeof *residual);
    float *q = bench_alloc(rows, sizeof *q);
    float *s = bench_alloc(cols, sizeof *s);
    bench_fill_f32(a, rows * cols, -1, 1);
    bench_fill_f32(p, cols, -1, 1);
    bench_fill_f32(residual, rows, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        bicg(rows, cols, a, p, residual, q, s);
    bench_stop();

    bench_hash_f32(q, rows);
    bench_hash_f32(s, cols);
    return bench_report();
}
