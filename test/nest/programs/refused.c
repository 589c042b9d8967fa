/* Nests that must stay as they are, and what the refusal must say. */
float a[64][64], b[64][64];
volatile int port;
void note(int);

float refused(const int *where, int n) {
  float sum = 0;
#pragma loopwright interchange /* expect: refused dependence | 'a[i][j]' | 'a[i - 1][j + 1]' | distance (1, -1) | skew */
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 63; j++)
      a[i][j] = a[i - 1][j + 1] / 2;
#pragma loopwright tile(8, 8) /* expect: refused dependence | tiling | distance (1, -1); | skew */
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 63; j++)
      a[i][j] = a[i - 1][j + 1] / 2;
#pragma loopwright jam(4) /* expect: refused dependence | distance (3, -1) | factor no larger than */
  for (int i = 3; i < n; i++)
    for (int j = 0; j < 63; j++)
      a[i][j] = a[i - 3][j + 1] / 2;
#pragma loopwright jam(2) /* expect: refused dependence | 'sum' | reassociate */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sum += a[i][j];
#pragma loopwright jam(2) /* expect: refused | assume(independent) */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[0][where[i] + j] = b[i][j];
#pragma loopwright jam(2) /* expect: refused side-effect | note | assume(pure */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      note(i + j);
#pragma loopwright interchange /* expect: refused side-effect | 'port = i - j' */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      port = i - j;
#pragma loopwright reverse /* expect: refused dependence | distance (2) */
  for (int i = 2; i < n; i++)
    a[0][i] = a[0][i - 2] / 2;
  return sum;
}
