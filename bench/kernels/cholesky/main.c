#include "harness.h"

void cholesky(int n, double A[n][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 850 : 120;
    const int reps = large ? 1 : 450;

    double *a = bench_alloc(n * n, sizeof *a);
    double *initial = bench_alloc(n * n, sizeof *initial);
    bench_fill_f64(a, n * n, -1, 1);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    memcpy(initial, a, n * n * sizeof *a);

    for (int r = 0; r < reps; r++) {
        memcpy(a, initial, n * n * sizeof *a);
        bench_start();
        cholesky(n, (void *)a);
        bench_stop();
    }

    bench_hash_f64(a, n * n);
    return bench_report();
}
