/* The two products of a biconjugate gradient step: q = A p and s = A' r. */
#include <stddef.h>

#pragma loopwright auto
void bicg(size_t rows, size_t cols, const float *A, const float *p, const float *r, float *q,
          float *s)
{
    for (size_t j = 0; j != cols; ++j)
        s[j] = 0;
    for (size_t i = 0; i != rows; ++i) {
        const float *row = A + i * cols;
        q[i] = 0;
        for (size_t j = 0; j != cols; ++j) {
            s[j] += r[i] * row[j];
            q[i] += row[j] * p[j];
        }
    }
}
