/* Five-point Jacobi smoothing, two sweeps a step. */
#define STEPS steps
#define SIDE n

#pragma loopwright auto
void jacobi2d(int steps, int n, double A[n][n], double B[n][n])
{
  int t, i, j;

  for (t = 0; t < STEPS; t++) {
    for (i = 1; i < SIDE - 1; i++)
      for (j = 1; j < SIDE - 1; j++)
        B[i][j] = 0.2 * (A[i][j] + A[i][j-1] + A[i][1+j] + A[1+i][j] + A[i-1][j]);
    for (i = 1; i < SIDE - 1; i++)
      for (j = 1; j < SIDE - 1; j++)
        A[i][j] = 0.2 * (B[i][j] + B[i][j-1] + B[i][1+j] + B[1+i][j] + B[i-1][j]);
  }
}
