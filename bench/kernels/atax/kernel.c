/* y = A' (A x). */
#pragma loopwright auto
void atax(int m, int n, double A[m][n], const double *x, double *y, double *Ax)
{
  int i, j;

  for (j = 0; j < n; j++)
    y[j] = 0;
  for (i = 0; i < m; i++) {
    Ax[i] = 0.0;
    for (j = 0; j < n; j++)
      Ax[i] = Ax[i] + A[i][j] * x[j];
    for (j = 0; j < n; j++)
      y[j] = y[j] + A[i][j] * Ax[i];
  }
}
