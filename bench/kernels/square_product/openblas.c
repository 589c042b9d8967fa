/* The limit for this kernel: a tuned library, which fuses and reorders the operations. */
#include <cblas.h>

void square_product(int n, const double *a, const double *b, double *c)
{
    openblas_set_num_threads(1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1.0, a, n, b, n, 1.0, c, n);
}
