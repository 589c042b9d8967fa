/* Times the two versions of matvec in turn, and compares their bits. */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROWS = 203, COLS = 200, CALLS = 200, ROUNDS = 25 };

typedef void kernel(int rows, int cols, const float *a, const float *x, float *y);
kernel original, rewritten;

static float a[ROWS * COLS], x[COLS];

static void keep_best_time(kernel *run, float *y, double *best) {
  const clock_t start = clock();
  for (int call = 0; call < CALLS; call++)
    run(ROWS, COLS, a, x, y);
  const double microseconds = 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / CALLS;
  if (*best == 0 || microseconds < *best)
    *best = microseconds;
}

int main(void) {
  static float before[ROWS], after[ROWS];
  double slow = 0, fast = 0;
  for (int k = 0; k < ROWS * COLS; k++)
    a[k] = (float)(k % 13) / 7;
  for (int j = 0; j < COLS; j++)
    x[j] = (float)(j % 5) / 3;
  for (int round = 0; round < ROUNDS; round++) {
    keep_best_time(original, before, &slow);
    keep_best_time(rewritten, after, &fast);
  }
  const int differ = memcmp(before, after, sizeof before) != 0;
  printf("original %.1f us, rewritten %.1f us: %.1fx as fast, %s bits\n", slow, fast, slow / fast,
         differ ? "DIFFERENT" : "the same");
  return differ;
}
