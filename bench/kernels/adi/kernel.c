/* Alternating-direction implicit diffusion: a tridiagonal solve for each column, then each row. */
#pragma loopwright auto
void adi(int steps, int n, double u[n][n], double v[n][n], double p[n][n], double q[n][n], double r)
{
  int t, i, j;
  const double off = -r, diagonal = 1.0 + 2.0 * r, rest = 1.0 - 2.0 * r;

  for (t = 0; t < steps; t++) {
    for (i = 1; i < n - 1; i++) {
      p[i][0] = 0.0;
      q[i][0] = v[0][i];
      for (j = 1; j < n - 1; j++) {
        double pivot = off * p[i][j - 1] + diagonal;
        p[i][j] = -off / pivot;
        q[i][j] = (r * u[j][i - 1] + rest * u[j][i] + r * u[j][i + 1] - off * q[i][j - 1]) / pivot;
      }
      for (j = n - 2; j >= 1; j--)
        v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    for (i = 1; i < n - 1; i++) {
      p[i][0] = 0.0;
      q[i][0] = u[i][0];
      for (j = 1; j < n - 1; j++) {
        double pivot = off * p[i][j - 1] + diagonal;
        p[i][j] = -off / pivot;
        q[i][j] = (r * v[i - 1][j] + rest * v[i][j] + r * v[i + 1][j] - off * q[i][j - 1]) / pivot;
      }
      for (j = n - 2; j >= 1; j--)
        u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}
