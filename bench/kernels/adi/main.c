#include "harness.h"

void adi(int steps, int n, double u[n][n], double v[n][n], double p[n][n], double q[n][n], double r);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int steps = large ? 5 : 10, n = large ? 900 : 60;
    const int reps = large ? 1 : 120;

    double *u = bench_alloc(n * n, sizeof *u);
    double *v = bench_alloc(n * n, sizeof *v);
    double *p = bench_alloc(n * n, sizeof *p);
    double *q = bench_alloc(n * n, sizeof *q);
    bench_fill_f64(u, n * n, 1, 2);
    bench_fill_f64(v, n * n, 1, 2);

    bench_start();
    for (int r = 0; r < reps; r++)
        adi(steps, n, (void *)u, (void *)v, (void *)p, (void *)q, 0.4);
    bench_stop();

    bench_hash_f64(u, n * n);
    return bench_report();
}
