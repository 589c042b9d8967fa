#include "harness.h"

void floyd_warshall(int n, int dist[n][n]);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 560 : 90;
    const int reps = large ? 1 : 100;

    int *dist = bench_alloc(n * n, sizeof *dist);
    int *initial = bench_alloc(n * n, sizeof *initial);
    for (int i = 0; i < n * n; i++)
        dist[i] = i % (n + 1) == 0 ? 0 : bench_int(1, 10000);
    memcpy(initial, dist, n * n * sizeof *dist);

    for (int r = 0; r < reps; r++) {
        memcpy(dist, initial, n * n * sizeof *dist);
        bench_start();
        floyd_warshall(n, (void *)dist);
        bench_stop();
    }

    bench_hash(dist, n * n * sizeof *dist);
    return bench_report();
}
