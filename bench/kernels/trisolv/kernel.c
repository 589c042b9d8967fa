/* Solves L x = b by forward substitution. */
#pragma loopwright auto
void trisolv(int n, double L[n][n], double x[n], const double b[n])
{
  int i, j;

  for (i = 0; i < n; i++) {
    x[i] = b[i];
    for (j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] = x[i] / L[i][i];
  }
}
