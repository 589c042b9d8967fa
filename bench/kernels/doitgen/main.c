#include "harness.h"

void doitgen(int nr, int nq, int np, double A[nr][nq][np], double C[np][np], double sum[np]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int nr = large ? 70 : 25, nq = large ? 66 : 20, np = large ? 150 : 30;
    const int reps = large ? 1 : 340;

    double *a = bench_alloc(nr * nq * np, sizeof *a);
    double *c = bench_alloc(np * np, sizeof *c);
    double *sum = bench_alloc(np, sizeof *sum);
    double *initial = bench_alloc(nr * nq * np, sizeof *initial);
    bench_fill_f64(a, nr * nq * np, -1, 1);
    bench_fill_f64(c, np * np, -1, 1);
    memcpy(initial, a, nr * nq * np * sizeof *a);

    for (int r = 0; r < reps; r++) {
        memcpy(a, initial, nr * nq * np * sizeof *a);
        bench_start();
        doitgen(nr, nq, np, (void *)a, (void *)c, sum);
        bench_stop();
    }

    bench_hash_f64(a, nr * nq * np);
    return bench_report();
}
