/* The correlation matrix of m variables over n samples, which are standardised in place. */
#include <math.h>

#define SAMPLES n
#define VARIABLES m

#pragma loopwright auto
void correlation(int m, int n, float data[n][m], float corr[m][m], float mean[m], float spread[m])
{
  int i, j, k;

  for (j = 0; j < VARIABLES; j++) {
    mean[j] = 0.0f;
    for (i = 0; i < SAMPLES; i++)
      mean[j] += data[i][j];
    mean[j] /= (float)n;
  }
  for (j = 0; j < VARIABLES; j++) {
    spread[j] = 0.0f;
    for (i = 0; i < SAMPLES; i++)
      spread[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
    spread[j] = spread[j] <= 0.01f ? 1.0f : sqrtf(spread[j]);
  }
  for (i = 0; i < SAMPLES; i++)
    for (j = 0; j < VARIABLES; j++)
      data[i][j] = (data[i][j] - mean[j]) / spread[j];
  for (i = 0; i < VARIABLES; i++) {
    corr[i][i] = 1.0f;
    for (j = i + 1; j < VARIABLES; j++) {
      corr[i][j] = 0.0f;
      for (k = 0; k < SAMPLES; k++)
        corr[i][j] += data[k][i] * data[k][j];
      corr[j][i] = corr[i][j];
    }
  }
}
