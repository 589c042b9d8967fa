#include "harness.h"

void trisolv(int n, double L[n][n], double x[n], const double b[n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 2000 : 123;
    const int reps = large ? 39 : 13000;

    double *l = bench_alloc(n * n, sizeof *l);
    double *x = bench_alloc(n, sizeof *x);
    double *b = bench_alloc(n, sizeof *b);
    bench_fill_f64(l, n * n, -1, 1);
    bench_fill_f64(b, n, -1, 1);
    for (int i = 0; i < n; i++)
        l[i * n + i] += n;

    bench_start();
    for (int r = 0; r < reps; r++)
        trisolv(n, (void *)l, x, b);
    bench_stop();

    bench_hash_f64(x, n);
    return bench_report();
}
