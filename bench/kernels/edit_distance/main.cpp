#include "harness.h"

#include <cstdint>

void edit_distance(const std::uint8_t *a, int n, const std::uint8_t *b, int m, int *table);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int n = large ? 2100 : 130, m = large ? 2300 : 150;
    const int reps = large ? 14 : 3500;

    uint8_t *a = static_cast<uint8_t *>(bench_alloc(n, sizeof *a));
    uint8_t *b = static_cast<uint8_t *>(bench_alloc(m, sizeof *b));
    int *table = static_cast<int *>(bench_alloc((n + 1) * (m + 1), sizeof *table));
    for (int i = 0; i < n; i++) {
        a[i] = "ACGT"[bench_int(0, 3)];
        table[(i + 1) * (m + 1)] = i + 1;
    }
    for (int j = 0; j < m; j++) {
        b[j] = "ACGT"[bench_int(0, 3)];
        table[j + 1] = j + 1;
    }

    bench_start();
    for (int r = 0; r < reps; r++)
        edit_distance(a, n, b, m, table);
    bench_stop();

    bench_hash(table, (n + 1) * (m + 1) * sizeof *table);
    return bench_report();
}
