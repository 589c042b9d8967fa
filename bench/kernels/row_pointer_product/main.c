#include "harness.h"

void multiply(double **a, double **b, double **c, int n);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 470 : 75;
    const int reps = large ? 1 : 320;

    double *a = bench_alloc(n * n, sizeof *a);
    double *b = bench_alloc(n * n, sizeof *b);
    double *c = bench_alloc(n * n, sizeof *c);
    double **rows = bench_alloc(3 * n, sizeof *rows);
    bench_fill_f64(a, n * n, -1, 1);
    bench_fill_f64(b, n * n, -1, 1);
    for (int i = 0; i < n; i++) {
        rows[i] = a + i * n;
        rows[n + i] = b + i * n;
        rows[2 * n + i] = c + i * n;
    }

    bench_start();
    for (int r = 0; r < reps; r++)
        multiply(rows, rows + n, rows + 2 * n, n);
    bench_stop();

    bench_hash_f64(c, n * n);
    return bench_report();
}
