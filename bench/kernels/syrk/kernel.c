/* The lower triangle of C = alpha * A * A' + beta * C. */
#define ORDER n
#define RANK m

#pragma loopwright auto
void syrk(int n, int m, double alpha, double beta, double C[n][n], double A[n][m])
{
  int i, j, k;

  for (i = 0; i < ORDER; i++) {
    for (j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (k = 0; k < RANK; k++) {
      for (j = 0; j <= i; j++)
        C[i][j] += alpha * A[i][k] * A[j][k];
    }
  }
}
