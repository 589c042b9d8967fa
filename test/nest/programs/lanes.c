/* Loops for vector lanes, valid from C89 to C++17. Each runs at every length from 0 to 70, on
   blocks of exactly that size, with plain values and with NaN, infinities and both zeros. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef unsigned char u8;

static void float_arithmetic(float *y, const float *a, const float *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = a[j] * 0.3f + b[j] / a[j] - (float)j;
}

static void double_in_place(double *y, const double *a, const double *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] += a[j] / 3 - b[j] * y[j];
}

static void float_through_double(float *y, const float *a, const float *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = (float)(a[j] * 0.1 + b[j]);
}

static void float_min(float *y, const float *a, const float *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = MIN(a[j], b[j]);
}

static void double_max(double *y, const double *a, const double *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = MAX(a[j], b[j]);
}

static void negated_test(float *y, const float *a, const float *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = !(a[j] >= b[j]) ? -a[j] : b[j];
}

static void absolute(double *y, const double *a, const double *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = fabs(a[j]) * (b[j] < 0 ? -b[j] : b[j]);
}

static void square_root(double *y, const double *a, const double *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = sqrt(a[j] * a[j] + b[j] * b[j]);
}

static void root_of_negative(double *y, const double *a, const double *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = sqrt(a[j]) + b[j];
}

static void masked_local(float *y, const float *a, const float *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++) {
    float v = a[j];
    const float w = b[j];
    if (v != w && w > 0)
      v += w;
    else if (v < 0)
      v = w;
    y[j] = v;
  }
}

static void saturated_bytes(u8 *y, const u8 *a, const u8 *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++) {
    const int v = a[j] + b[j] * 2 - 100;
    y[j] = (u8)(v < 0 ? 0 : v > 255 ? 255 : v);
  }
}

static void byte_difference(short *y, const u8 *a, const u8 *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = (short)(abs(a[j] - b[j]) * 200 - MIN(a[j], b[j]));
}

static void widened_shorts(int *y, const short *a, const short *b, int n) {
  int j;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++)
    y[j] = (a[j] * b[j] >> 3) + a[j] / 7;
}

static void column_sums(float *y, const float *a, const float *b, int n, int m) {
  int j, k;
#pragma loopwright vectorize(j)
  for (j = 0; j < n; j++) {
    float sum = 0;
    for (k = 0; k < m; k++)
      sum += a[k] * b[k * n + j];
    y[j] = sum;
  }
}

static void column_minima(double *y, const double *a, const double *b, int n, int m) {
  int j, k;
#pragma loopwright vectorize(j:4)
  for (j = 0; j < n; j++) {
    double best = a[j];
    for (k = 0; k < m; k++)
      if (b[k * n + j] < best)
        best = b[k * n + j];
    y[j] = best;
  }
}

static void byte_product(int *y, const u8 *a, const u8 *b, int n, int m) {
  int i, j, k;
#pragma loopwright vectorize(j) jam(i:2)
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++) {
      int sum = 0;
      for (k = 0; k < m; k++)
        sum += (a[i * m + k] - 128) * (signed char)b[k * n + j];
      y[i * n + j] = sum;
    }
}

static void packed(double *y, const double *a, const double *b, int n, int m) {
  int i, j, k;
#pragma loopwright tile(i:8, j:16, k:4) pack(b)
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < m; k++)
        y[i * n + j] += a[i * m + k] * b[k * n + j];
}

static void packed_transposed(float *y, const float *a, const float *b, int n, int m) {
  int i, j, k;
#pragma loopwright tile(i:8, j:16, k:4) vectorize(j) pack(b)
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < m; k++)
        y[i * n + j] += a[i * m + k] * b[j * m + k];
}

static void auto_product(double *y, const double *a, const double *b, int n, int m) {
  int i, j, k;
#pragma loopwright auto
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < m; k++)
        y[i * n + j] += a[i * m + k] * b[k * n + j];
}

static void auto_transposed(float *y, const float *a, const float *b, int n, int m) {
  int i, j, k;
#pragma loopwright auto
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < m; k++)
        y[i * n + j] += a[i * m + k] * b[j * m + k];
}

static void auto_filter(float *y, const float *a, const float *b, int n, int m) {
  int j, k;
#pragma loopwright auto
  for (j = 0; j < n; j++) {
    float sum = 0;
    for (k = 0; k < m; k++)
      if (j - k >= 0)
        sum += a[k] * b[j - k];
    y[j] = sum;
  }
}

static unsigned long seed = 1, hash;
static int special;

static double draw(void) {
  static volatile double zero = 0;
  seed = (seed * 1103515245 + 12345) & 0x7fffffff;
  switch (special ? seed >> 26 & 15 : 15) {
  case 0:
  case 1:
    return zero;
  case 2:
  case 3:
    return -zero;
  case 4:
    return zero / zero;
  case 5:
    return (seed & 256 ? 1 : -1) / zero;
  default:
    return ((double)(seed >> 8 & 0xffff) - 32768) / 1001;
  }
}

static int is_nan(double value) { return value != value; }

static void mix(const void *value, size_t bytes) {
  size_t i;
  for (i = 0; i < bytes; i++)
    hash = (hash * 31 + ((const u8 *)value)[i]) & 0xffffffff;
}

#define FILL(T, block, count) \
  block = (T *)malloc(sizeof(T) * (size_t)(count)); \
  for (i = 0; i < (count); i++) { \
    const double real = draw(); \
    block[i] = (T)0.5 > 0 ? (T)real : (T)(seed >> 9); \
  }

/* Which NaN an operation yields is up to the compiler, so all count as one. */
#define RUN(name, Out, In, rows, first, arguments) \
  for (hash = 0, special = 0; special < 2; special++) \
    for (n = 0; n <= 70; n++) { \
      const int m = rows; \
      Out *y; \
      In *a, *b; \
      FILL(Out, y, m * n) \
      FILL(In, a, first) \
      FILL(In, b, m * n) \
      errno = 0; \
      name arguments; \
      hash += errno == EDOM; \
      for (i = 0; i < m * n; i++) \
        mix(y + i, is_nan(y[i]) ? 0 : sizeof *y); \
      free(y); \
      free(a); \
      free(b); \
    } \
  printf(#name " %lu\n", hash)
#define ROW(name, Out, In) RUN(name, Out, In, 1, n, (y, a, b, n))
#define NEST(name, Out, In) \
  RUN(name, Out, In, special ? 3 : 1 + n * 5 % 19, MAX(n, m * m), (y, a, b, n, m))

int main(void) {
  int i, n;
  ROW(float_arithmetic, float, float);
  ROW(double_in_place, double, double);
  ROW(float_through_double, float, float);
  ROW(float_min, float, float);
  ROW(double_max, double, double);
  ROW(negated_test, float, float);
  ROW(absolute, double, double);
  ROW(square_root, double, double);
  ROW(root_of_negative, double, double);
  ROW(masked_local, float, float);
  ROW(saturated_bytes, u8, u8);
  ROW(byte_difference, short, u8);
  ROW(widened_shorts, int, short);
  NEST(column_sums, float, float);
  NEST(column_minima, double, double);
  NEST(byte_product, int, u8);
  NEST(packed, double, double);
  NEST(packed_transposed, float, float);
  NEST(auto_product, double, double);
  NEST(auto_transposed, float, float);
  NEST(auto_filter, float, float);
  return 0;
}
