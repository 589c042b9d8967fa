/* The upper triangle of C += A * B' + B * A', with column-major matrices as in BLAS. */
#define AT(matrix, row, col, ld) matrix[(row) + (col) * (ld)]

#pragma loopwright auto
void syr2k(long n, long k, const double *a, const double *b, double *c)
{
    for (long j = 0; j < n; ++j)
        for (long i = 0; i <= j; ++i) {
            double t = AT(c, i, j, n);
            for (long l = 0; l < k; ++l)
                t += AT(a, i, l, n) * AT(b, j, l, n) + AT(b, i, l, n) * AT(a, j, l, n);
            AT(c, i, j, n) = t;
        }
}
