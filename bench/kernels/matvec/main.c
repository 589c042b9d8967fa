#include "harness.h"

void matvec(const float *a, const float *x, float *y, int rows, int cols);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int rows = large ? 1003 : 100, cols = large ? 1100 : 130;
    const int reps = large ? 92 : 12000;

    float *a = bench_alloc(rows * cols, sizeof *a);
    float *x = bench_alloc(cols, sizeof *x);
    float *y = bench_alloc(rows, sizeof *y);
    bench_fill_f32(a, rows * cols, -1, 1);
    bench_fill_f32(x, cols, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        matvec(a, x, y, rows, cols);
    bench_stop();

    bench_hash_f32(y, rows);
    return bench_report();
}
