#include "matvec.h"

#include <stdio.h>

int main(void) {
  enum { ROWS = 10, COLS = 300 };
  static float a[ROWS * COLS], x[COLS], y[ROWS];
  for (int k = 0; k < ROWS * COLS; k++)
    a[k] = (float)(k % 13) / 7;
  for (int j = 0; j < COLS; j++)
    x[j] = (float)(j % 5) / 3;
  matvec(ROWS, COLS, a, x, y);
  for (int i = 0; i < ROWS; i++)
    printf("%.9g\n", y[i]);
  return 0;
}
