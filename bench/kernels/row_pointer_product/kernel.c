/* C = A * B for matrices that are arrays of row pointers. */
#pragma loopwright auto
void multiply(double **a, double **b, double **c, int n)
{
	int i, j, k;

	for (i = 0; i < n; i++) {
		for (j = 0; j < n; j++) {
			c[i][j] = 0;
			for (k = 0; k < n; k++)
				c[i][j] += a[i][k] * b[k][j];
		}
	}
}
