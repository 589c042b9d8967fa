#include "harness.h"

void mvt(int n, double x1[n], double x2[n], double y1[n], double y2[n], double A[n][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 1400 : 120;
    const int reps = large ? 19 : 3900;

    double *a = bench_alloc(n * n, sizeof *a);
    double *x1 = bench_alloc(n, sizeof *x1);
    double *x2 = bench_alloc(n, sizeof *x2);
    double *u = bench_alloc(n, sizeof *u);
    double *v = bench_alloc(n, sizeof *v);
    bench_fill_f64(a, n * n, -1, 1);
    bench_fill_f64(x1, n, -1, 1);
    bench_fill_f64(x2, n, -1, 1);
    bench_fill_f64(u, n, -1, 1);
    bench_fill_f64(v, n, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        mvt(n, x1, x2, u, v, (void *)a);
    bench_stop();

    bench_hash_f64(x1, n);
    bench_hash_f64(x2, n);
    return bench_report();
}
