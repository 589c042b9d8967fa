#include "harness.h"

#include <span>

void cross_correlate(std::span<const double> a, std::span<const double> b, std::span<double> out);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int length = large ? 100000 : 1000, lags = large ? 1000 : 33;
    const int reps = large ? 1 : 3100;

    double *a = static_cast<double *>(bench_alloc(length, sizeof *a));
    double *b = static_cast<double *>(bench_alloc(length, sizeof *b));
    double *out = static_cast<double *>(bench_alloc(lags, sizeof *out));
    bench_fill_f64(a, length, -1, 1);
    bench_fill_f64(b, length, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        cross_correlate(std::span(a, length), std::span(b, length), std::span(out, lags));
    bench_stop();

    bench_hash_f64(out, lags);
    return bench_report();
}
