#include "harness.h"

void trmm(int m, int n, double alpha, double A[m][m], double B[m][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int m = large ? 500 : 60, n = large ? 570 : 83;
    const int reps = large ? 1 : 930;

    double *a = bench_alloc(m * m, sizeof *a);
    double *b = bench_alloc(m * n, sizeof *b);
    double *initial = bench_alloc(m * n, sizeof *initial);
    bench_fill_f64(a, m * m, -1, 1);
    bench_fill_f64(b, m * n, -1, 1);
    memcpy(initial, b, m * n * sizeof *b);

    for (int r = 0; r < reps; r++) {
        memcpy(b, initial, m * n * sizeof *b);
        bench_start();
        trmm(m, n, 1.5, (void *)a, (void *)b);
        bench_stop();
    }

    bench_hash_f64(b, m * n);
    return bench_report();
}
