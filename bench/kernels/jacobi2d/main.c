#include "harness.h"

void jacobi2d(int steps, int n, double A[n][n], double B[n][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int steps = large ? 30 : 40, n = large ? 1300 : 90;
    const int reps = large ? 2 : 370;

    double *a = bench_alloc(n * n, sizeof *a);
    double *b = bench_alloc(n * n, sizeof *b);
    bench_fill_f64(a, n * n, 1, 2);
    bench_fill_f64(b, n * n, 1, 2);

    bench_start();
    for (int r = 0; r < reps; r++)
        jacobi2d(steps, n, (void *)a, (void *)b);
    bench_stop();

    bench_hash_f64(a, n * n);
    return bench_report();
}
