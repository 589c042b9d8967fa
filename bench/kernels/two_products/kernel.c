/* D = alpha * A * B * C + beta * D, through the temporary AB. */
#define REAL double
#define VALUE(x) x
#define MATRIX(name, rows, cols) REAL name[rows][cols]

#pragma loopwright auto
void two_products(int ni, int nj, int nk, int nl, REAL alpha, REAL beta, MATRIX(AB, ni, nj),
                  MATRIX(A, ni, nk), MATRIX(B, nk, nj), MATRIX(C, nj, nl), MATRIX(D, ni, nl))
{
  int i, j, k;

  for (i = 0; i < ni; i++)
    for (j = 0; j < nj; j++)
      {
        AB[i][j] = VALUE(0.0);
        for (k = 0; k < nk; ++k)
          AB[i][j] += alpha * A[i][k] * B[k][j];
      }
  for (i = 0; i < ni; i++)
    for (j = 0; j < nl; j++)
      {
        D[i][j] *= beta;
        for (k = 0; k < nj; ++k)
          D[i][j] += AB[i][k] * C[k][j];
      }
}
