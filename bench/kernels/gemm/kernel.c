/* C = alpha * A * B + beta * C. */
#define ROWS ni
#define COLS nj
#define DEPTH nk

#pragma loopwright auto
void gemm(int ni, int nj, int nk, double alpha, double beta, double C[ni][nj], double A[ni][nk],
          double B[nk][nj])
{
  int i, j, k;

  for (i = 0; i < ROWS; i++) {
    for (j = 0; j < COLS; j++)
      C[i][j] *= beta;
    for (k = 0; k < DEPTH; k++)
      for (j = 0; j < COLS; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}
