#include "harness.h"

void syrk(int n, int m, double alpha, double beta, double C[n][n], double A[n][m]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 620 : 80, m = large ? 530 : 60;
    const int reps = large ? 2 : 1400;

    double *a = bench_alloc(n * m, sizeof *a);
    double *c = bench_alloc(n * n, sizeof *c);
    bench_fill_f64(a, n * m, -1, 1);
    bench_fill_f64(c, n * n, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        syrk(n, m, 1.5, 0.5, (void *)c, (void *)a);
    bench_stop();

    bench_hash_f64(c, n * n);
    return bench_report();
}
