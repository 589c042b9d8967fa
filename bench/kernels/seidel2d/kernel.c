/* Nine-point Gauss-Seidel sweeps, in place. */
#pragma loopwright auto
void seidel2d(int steps, int n, double A[n][n])
{
  int t, i, j;

  for (t = 0; t <= steps - 1; t++)
    for (i = 1; i <= n - 2; i++)
      for (j = 1; j <= n - 2; j++)
        A[i][j] = (A[i-1][j-1] + A[i-1][j] + A[i-1][j+1] + A[i][j-1] + A[i][j] + A[i][j+1]
                   + A[i+1][j-1] + A[i+1][j] + A[i+1][j+1]) / 9.0;
}
