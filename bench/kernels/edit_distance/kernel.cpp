// Fills the Levenshtein table of two strings; its first row and column are already set.
#include <algorithm>
#include <cstdint>

#pragma loopwright auto
void edit_distance(const std::uint8_t *a, int n, const std::uint8_t *b, int m, int *table)
{
    const int stride = m + 1;
    for (int i = 1; i <= n; ++i) {
        for (int j = 1; j <= m; ++j) {
            const int replace = table[(i - 1) * stride + j - 1] + (a[i - 1] != b[j - 1]);
            const int erase = table[(i - 1) * stride + j] + 1;
            const int insert = table[i * stride + j - 1] + 1;
            table[i * stride + j] = std::min(replace, std::min(erase, insert));
        }
    }
}
