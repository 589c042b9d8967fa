/* x1 += A y1 and x2 += A' y2. */
#define SIZE n

#pragma loopwright auto
void mvt(int n, double x1[n], double x2[n], double y1[n], double y2[n], double A[n][n])
{
  int i, j;

  for (i = 0; i < SIZE; i++)
    for (j = 0; j < SIZE; j++)
      x1[i] = x1[i] + A[i][j] * y1[j];
  for (i = 0; i < SIZE; i++)
    for (j = 0; j < SIZE; j++)
      x2[i] = x2[i] + A[j][i] * y2[j];
}
