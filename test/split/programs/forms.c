/* Border tests as people write them. Each function runs on rows of every length from 0 to 12. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CLAMP(v, lo, hi) ((v) < (lo) ? (lo) : (v) > (hi) ? (hi) : (v))

static int clampi(int v, int lo, int hi) {
  if (v < lo)
    return lo;
  if (v > hi)
    return hi;
  return v;
}

static void asserted(const int *x, int *y, int n, int k) {
  const int from = abs(k), to = n - 1;
#pragma loopwright split /* expect: tests removed */
  for (int i = from; i < to; i++) {
    assert(i + k >= 0 && i < n);
    y[i] = i > 1 ? x[i - 2] : k;
  }
}

static void periodic(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed */
  for (int i = 0; i < n; i++) {
    y[i] = x[(i + 1) % n] - k * x[(i + n - 1) % n];
  }
}

static void one_comparison(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (int i = 0; i < n; i++) {
    if ((unsigned)(i + k) < (unsigned)n)
      y[i] = x[i + k];
  }
}

static void wrapping_offset(const int *x, int *y, int n, int k) {
  const size_t count = (size_t)n, back = (size_t)abs(k);
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (size_t i = 0; i < count; i++) {
    const size_t from = i - back;
    y[i] = from < count ? x[from] : -1;
  }
}

static void through_bools(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: from 1 up to n - 1 | !tests kept */
  for (int i = 0; i < n; i++) {
    const bool first = i == 0;
    bool last = i == n - 1;
    bool edge = first || last;
    y[i] = !edge ? x[i - 1] + x[i + 1] : k;
  }
}

static void clamp_function(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (int i = 0; i < n; i++) {
    for (int d = -k; d <= k; d++)
      y[i] += d * x[clampi(i + d, 0, n - 1)];
  }
}

static void clamp_macro(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (int i = 0; i < n; i++) {
    y[i] = x[CLAMP(2 * i - k, 0, n - 1)];
  }
}

static void clamp_by_assignment(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (int i = 0; i < n; i++) {
    int at = i + k;
    if (at < 0)
      at = 0;
    if (at >= n)
      at = n - 1;
    y[i] = x[at];
  }
}

static void downward(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: down to | !tests kept */
  for (int i = n - 1; i >= 0; i -= 3) {
    if (i - k < 0 || i - k >= n)
      continue;
    y[i] = x[i - k];
  }
}

static void strided(const int *x, int *y, int n, int stride, int dilation, int pad, int taps) {
#pragma loopwright split /* expect: tests removed | !tests kept */
  for (int i = 0; i < n; i++) {
    for (int t = 0; t < taps; t++) {
      const int at = i * stride - pad + t * dilation;
      if (at >= 0 && at < n)
        y[i] += (t + 1) * x[at];
    }
  }
}

static void stride_and_dilation(const int *x, int *y, int n, int k) {
  for (int stride = -1; stride <= 3; stride++)
    for (int dilation = -2; dilation <= 2; dilation++)
      strided(x, y, n, stride, dilation, k, 3);
}

static void causal_mask(const int *x, int *y, int n, int k) {
#pragma loopwright split
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (j <= i + k)
        y[i] += x[j] * (j + 1);
}

static void depends_on_data(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: tests removed: i > 0 */
  for (int i = 0; i < n; i++) {
    if (i > 0 && x[i - 1] > 40)
      y[i] = k;
  }
}

static void leaves_early(const int *x, int *y, int n, int k) {
  int i;
#pragma loopwright split
  for (i = 0; i < n; i++) {
    if (x[i] % 7 == k)
      break;
    y[i] = i < 2 || i >= n - 2 ? 1 : x[i - 2] + x[i + 2];
  }
  if (n > 0)
    y[0] += i;
}

static void then_jammed(const int *x, int *y, int n, int k) {
#pragma loopwright split jam(4) /* expect: tests removed */
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int d = -k; d <= k; d++)
      if (i + d >= 0 && i + d < n)
        sum += d * x[i + d];
    y[i] = sum;
  }
}

static void two_levels(const int *x, int *y, int n, int k) {
  const int w = abs(k) + 1, h = n / w;
#pragma loopwright split(r) split(c)
  for (int r = 0; r < h; r++) {
    for (int c = 0; c < w; c++) {
      y[r * w + c] = r > 0 && r < h - 1 && c > 0 && c < w - 1 ? x[(r - 1) * w + c + 1] : k;
    }
  }
}

static void three_levels(const int *x, int *y, int n, int k) {
#pragma loopwright split(p) split(r) split(c)
  for (int p = 0; p < n; p++)
    for (int r = 0; r < n; r++)
      for (int c = 0; c < n; c++)
        y[c] += p > 0 && p < n - 1 && r > 0 && r < n - 1 && c > 0 && c < n - 1
                    ? x[p - 1] + x[r + 1] * x[c - 1]
                    : k;
}

static void nothing_to_split(const int *x, int *y, int n, int k) {
#pragma loopwright split /* expect: refused shape | 'i' */
  for (int i = 0; i < n; i++)
    y[i] = x[i] > k ? 1 : 2;
}

int main(void) {
  static void (*const cases[])(const int *, int *, int, int) = {
      asserted,       periodic,        one_comparison,      wrapping_offset, through_bools,
      clamp_function, clamp_macro,     clamp_by_assignment, downward,        stride_and_dilation,
      causal_mask,    depends_on_data, leaves_early,        then_jammed,     two_levels,
      three_levels,   nothing_to_split};
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
    unsigned hash = 0;
    for (int n = 0; n <= 12; n++)
      for (int k = -14; k <= 14; k++) {
        int *x = calloc((size_t)n, sizeof *x), *y = calloc((size_t)n, sizeof *y);
        for (int i = 0; i < n; i++)
          x[i] = (i * 37 + 11) % 101;
        cases[c](x, y, n, k);
        for (int i = 0; i < n; i++)
          hash = hash * 31 + (unsigned)y[i];
        free(x);
        free(y);
      }
    printf("%zu %u\n", c, hash);
  }
  return 0;
}
