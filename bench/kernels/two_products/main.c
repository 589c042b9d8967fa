#include "harness.h"

void two_products(int ni, int nj, int nk, int nl, double alpha, double beta, double AB[ni][nj],
                  double A[ni][nk], double B[nk][nj], double C[nj][nl], double D[ni][nl]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int ni = large ? 360 : 40, nj = large ? 380 : 50;
    const int nk = large ? 410 : 70, nl = large ? 430 : 80;
    const int reps = large ? 1 : 410;

    double *ab = bench_alloc(ni * nj, sizeof *ab);
    double *a = bench_alloc(ni * nk, sizeof *a);
    double *b = bench_alloc(nk * nj, sizeof *b);
    double *c = bench_alloc(nj * nl, sizeof *c);
    double *d = bench_alloc(ni * nl, sizeof *d);
    bench_fill_f64(a, ni * nk, -1, 1);
    bench_fill_f64(b, nk * nj, -1, 1);
    bench_fill_f64(c, nj * nl, -1, 1);
    bench_fill_f64(d, ni * nl, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        two_products(ni, nj, nk, nl, 1.5, 0.5, (void *)ab, (void *)a, (void *)b, (void *)c,
                     (void *)d);
    bench_stop();

    bench_hash_f64(d, ni * nl);
    return bench_report();
}
