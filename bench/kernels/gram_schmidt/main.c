#include "harness.h"

void gram_schmidt(int m, int n, double A[m][n], double R[n][n], double Q[m][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int m = large ? 470 : 83, n = large ? 410 : 60;
    const int reps = large ? 1 : 370;

    double *a = bench_alloc(m * n, sizeof *a);
    double *upper = bench_alloc(n * n, sizeof *upper);
    double *q = bench_alloc(m * n, sizeof *q);
    double *initial = bench_alloc(m * n, sizeof *initial);
    bench_fill_f64(a, m * n, -1, 1);
    memcpy(initial, a, m * n * sizeof *a);

    for (int r = 0; r < reps; r++) {
        memcpy(a, initial, m * n * sizeof *a);
        bench_start();
        gram_schmidt(m, n, (void *)a, (void *)upper, (void *)q);
        bench_stop();
    }

    bench_hash_f64(upper, n * n);
    bench_hash_f64(q, m * n);
    return bench_report();
}
