#include "harness.h"

void gemm(int ni, int nj, int nk, double alpha, double beta, double C[ni][nj], double A[ni][nk],
          double B[nk][nj]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int ni = large ? 700 : 60, nj = large ? 770 : 70, nk = large ? 840 : 80;
    const int reps = large ? 1 : 930;

    double *a = bench_alloc(ni * nk, sizeof *a);
    double *b = bench_alloc(nk * nj, sizeof *b);
    double *c = bench_alloc(ni * nj, sizeof *c);
    bench_fill_f64(a, ni * nk, -1, 1);
    bench_fill_f64(b, nk * nj, -1, 1);
    bench_fill_f64(c, ni * nj, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        gemm(ni, nj, nk, 1.5, 0.5, (void *)c, (void *)a, (void *)b);
    bench_stop();

    bench_hash_f64(c, ni * nj);
    return bench_report();
}
