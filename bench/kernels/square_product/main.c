#include "harness.h"

void square_product(int n, const double *a, const double *b, double *c);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 1000 : 200;
    const int reps = large ? 1 : 13;

    double *a = bench_alloc(n * n, sizeof *a);
    double *b = bench_alloc(n * n, sizeof *b);
    double *c = bench_alloc(n * n, sizeof *c);
    bench_fill_f64(a, n * n, -1, 1);
    bench_fill_f64(b, n * n, -1, 1);
    bench_fill_f64(c, n * n, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        square_product(n, a, b, c);
    bench_stop();

    bench_hash_f64(c, n * n);
    return bench_report();
}
