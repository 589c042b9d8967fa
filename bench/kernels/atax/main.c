#include "harness.h"

void atax(int m, int n, double A[m][n], const double *x, double *y, double *Ax);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int m = large ? 1300 : 116, n = large ? 1500 : 124;
    const int reps = large ? 41 : 6000;

    double *a = bench_alloc(m * n, sizeof *a);
    double *x = bench_alloc(n, sizeof *x);
    double *y = bench_alloc(n, sizeof *y);
    double *ax = bench_alloc(m, sizeof *ax);
    bench_fill_f64(a, m * n, -1, 1);
    bench_fill_f64(x, n, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        atax(m, n, (void *)a, x, y, ax);
    bench_stop();

    bench_hash_f64(y, n);
    return bench_report();
}
