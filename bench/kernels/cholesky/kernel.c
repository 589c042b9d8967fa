/* Overwrites the lower triangle of a positive definite matrix with its Cholesky factor. */
#include <math.h>

#define ROOT(x) sqrt(x)

#pragma loopwright auto
void cholesky(int n, double A[n][n])
{
  int i, j, k;

  for (i = 0; i < n; i++) {
    for (j = 0; j < i; j++) {
      for (k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    for (k = 0; k < i; k++)
      A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = ROOT(A[i][i]);
  }
}
