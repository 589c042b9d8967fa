void matvec(int rows, int cols, const float *a, const float *x, float *y) {
#pragma loopwright jam(4)
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int j = 0; j < cols; j++)
      sum += a[i * cols + j] * x[j]; /* each row keeps its order */
    y[i] = sum;
  }
}
