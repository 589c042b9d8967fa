void column_sums(int rows, int cols, const float *a, float *sums) {
#pragma loopwright vectorize(j)
  for (int j = 0; j < cols; j++) {
    float sum = 0;
    for (int i = 0; i < rows; i++)
      sum += a[i * cols + j];
    sums[j] = sum;
  }
}
