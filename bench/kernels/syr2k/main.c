#include "harness.h"

void syr2k(long n, long k, const double *a, const double *b, double *c);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 510 : 83, k = large ? 430 : 60;
    const int reps = large ? 1 : 500;

    double *a = bench_alloc(n * k, sizeof *a);
    double *b = bench_alloc(n * k, sizeof *b);
    double *c = bench_alloc(n * n, sizeof *c);
    bench_fill_f64(a, n * k, -1, 1);
    bench_fill_f64(b, n * k, -1, 1);
    bench_fill_f64(c, n * n, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        syr2k(n, k, a, b, c);
    bench_stop();

    bench_hash_f64(c, n * n);
    return bench_report();
}
