#pragma once

static inline void matvec(int rows, int cols, const float *a, const float *x, float *y) {
  // loopwright: jam(4)
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int j = 0; j < cols; j++)
      sum += a[i * cols + j] * x[j];
    y[i] = sum;
  }
}
