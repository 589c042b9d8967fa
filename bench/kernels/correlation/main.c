#include "harness.h"

void correlation(int m, int n, float data[n][m], float corr[m][m], float mean[m], float spread[m]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int m = large ? 530 : 80, n = large ? 650 : 100;
    const int reps = large ? 1 : 370;

    float *data = bench_alloc(n * m, sizeof *data);
    float *corr = bench_alloc(m * m, sizeof *corr);
    float *mean = bench_alloc(m, sizeof *mean);
    float *spread = bench_alloc(m, sizeof *spread);
    float *initial = bench_alloc(n * m, sizeof *initial);
    bench_fill_f32(data, n * m, -1, 1);
    memcpy(initial, data, n * m * sizeof *data);

    for (int r = 0; r < reps; r++) {
        memcpy(data, initial, n * m * sizeof *data);
        bench_start();
        correlation(m, n, (void *)data, (void *)corr, mean, spread);
        bench_stop();
    }

    bench_hash_f32(corr, m * m);
    return bench_report();
}
