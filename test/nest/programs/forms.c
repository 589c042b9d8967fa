/* Nests as people write them in C. Given an argument, no two inputs overlap. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(m, r, c) ((m)[(r) * n + (c)])

struct matrix {
  int rows, pitch;
  float *data;
};

static int index_of(int r, int c, int pitch) { return r * pitch + c; }

static void promoted(float *y, const float *a, const float *x, int n) {
#pragma loopwright jam(4) /* expect: guarded */
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += a[i * n + k] * x[k];
}

static void product_of_rows(float **c, float **a, float **b, int n) {
#pragma loopwright jam(i:2, j:2) /* expect: guarded */
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static void row_pointers(float *y, const float *a, const float *x, int n) {
  float *rows[3][16];
  for (int i = 0; i < n; i++) {
    rows[0][i] = y + (n % 2 ? n - 1 - i : i) * n;
    rows[1][i] = (float *)a + i * n;
    rows[2][i] = (float *)x + (n % 3 ? i : i / 2) * n;
  }
  product_of_rows(rows[0], rows[1], rows[2], n);
}

/* Where the arguments overlap, so do the rows of the result. */
static void repeated_rows(float *y, const float *a, const float *x, int n) {
  float *rows[2][16];
  for (int i = 0; i < n; i++) {
    rows[0][i] = y + (x == y ? i / 2 : i) * n;
    rows[1][i] = (float *)a + i * n;
  }
  product_of_rows(rows[0], rows[1], rows[1], n);
}

static void walking_rows(float *y, const float *a, const float *x, int n) {
#pragma loopwright jam(3)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[k] * x[k];
    *y++ = sum;
    a += n;
  }
}

static void walking_elements(float *y, const float *a, const float *x, int n) {
#pragma loopwright jam(2)
  for (int i = 0; i < n; i++) {
    const float *p = a + i * n, *q = x;
    float sum = 0;
    for (int k = 0; k < n; k++)
      sum += *p++ * *q++;
    y[i] = sum;
  }
}

static void lower_triangle(float *y, const float *a, const float *x, int n) {
#pragma loopwright jam(4)
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= i; k++)
      y[i] += AT(a, i, k) * x[k];
}

static void upper_triangle_downward(float *y, const float *a, const float *x, int n) {
#pragma loopwright jam(3)
  for (int i = n - 1; i >= 0; i--) {
    float sum = x[i];
    for (int k = i + 1; k < n; k++)
      sum -= a[index_of(i, k, n)] * x[k];
    y[i] = sum;
  }
}

static void transpose(struct matrix *to, const struct matrix *from) {
#pragma loopwright tile(4, 3)
  for (int i = 0; i < to->rows; i++)
    for (int j = 0; j < from->rows; j++)
      to->data[i * to->pitch + j] = from->data[j * from->pitch + i];
}

static void members(float *y, const float *a, const float *x, int n) {
  struct matrix to = {n, n, y};
  const struct matrix from = {n, n, (float *)x};
  transpose(&to, &from);
  (void)a;
}

static void expanded_sum(float *y, const float *a, const float *x, int n) {
#pragma loopwright interchange(i, k, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += AT(a, i, k) * AT(x, k, j);
      AT(y, i, j) = sum;
    }
}

/* Each row cancels itself, but two elements of a column overflow. */
static int signed_sum(int (*v)[4], int n) {
  int sum = 0;
#pragma loopwright jam(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      sum += v[i][j];
#pragma loopwright interchange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      sum += v[i][j];
  return sum;
}

int main(int argc, char **argv) {
  static void (*const cases[])(float *, const float *, const float *, int) = {
      promoted,       row_pointers, repeated_rows,           walking_rows, walking_elements,
      lower_triangle, members,      upper_triangle_downward, expanded_sum};
  int extremes[3][4];
  (void)argv;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++)
      extremes[i][j] = j % 2 ? i - (INT_MAX - 99) : INT_MAX - 99;
  printf("%d\n", signed_sum(extremes, 3));

  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
    for (int n = argc > 1 ? 2 : 0; n <= 13; n++)
      for (int overlap = 0; overlap < (argc > 1 ? 1 : 3); overlap++) {
        const size_t bytes = sizeof(float) * (size_t)(n * n);
        float *y = malloc(bytes), *a = malloc(bytes), *x = malloc(bytes);
        unsigned hash = 0;
        for (int i = 0; i < n * n; i++) {
          y[i] = (float)(i % 5) / 70;
          a[i] = (float)(i % 11 - 5) / 90;
          x[i] = (float)(i % 7 - 3) / 30;
        }
        cases[c](y, overlap == 1 ? y : a, overlap == 2 ? y : x, n);
        for (size_t i = 0; i < bytes; i++)
          hash = hash * 31 + ((unsigned char *)y)[i];
        printf("%zu %d %d %u\n", c, n, overlap, hash);
        free(y);
        free(a);
        free(x);
      }
  return 0;
}
