#include "harness.h"

void seidel2d(int steps, int n, double A[n][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int steps = large ? 10 : 20, n = large ? 1000 : 120;
    const int reps = large ? 1 : 35;

    double *a = bench_alloc(n * n, sizeof *a);
    bench_fill_f64(a, n * n, 1, 2);

    bench_start();
    for (int r = 0; r < reps; r++)
        seidel2d(steps, n, (void *)a);
    bench_stop();

    bench_hash_f64(a, n * n);
    return bench_report();
}
