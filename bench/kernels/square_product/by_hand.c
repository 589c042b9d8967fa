/* The kernel with i jammed by 4 and j by 8, and each reused value in a local. */
static void edge(int n, const double *a, const double *b, double *c, int i, int j)
{
    double sum = c[i * n + j];
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}

#define COLUMNS(DO, r) DO(r, 0) DO(r, 1) DO(r, 2) DO(r, 3) DO(r, 4) DO(r, 5) DO(r, 6) DO(r, 7)
#define TILE(DO) COLUMNS(DO, 0) COLUMNS(DO, 1) COLUMNS(DO, 2) COLUMNS(DO, 3)

#define LOAD_C(r, s) double c##r##s = c[(i + r) * n + j + s];
#define LOAD_B(r, s) const double b##s = b[k * n + j + s];
#define UPDATE(r, s) c##r##s += a##r * b##s;
#define STORE_C(r, s) c[(i + r) * n + j + s] = c##r##s;

void square_product(int n, const double *a, const double *b, double *c)
{
    int i = 0;
    for (; i < n - n % 4; i += 4) {
        int j = 0;
        for (; j < n - n % 8; j += 8) {
            TILE(LOAD_C)
            for (int k = 0; k < n; k++) {
                const double a0 = a[i * n + k], a1 = a[(i + 1) * n + k];
                const double a2 = a[(i + 2) * n + k], a3 = a[(i + 3) * n + k];
                COLUMNS(LOAD_B, 0)
                TILE(UPDATE)
            }
            TILE(STORE_C)
        }
        for (; j < n; j++)
            for (int r = 0; r < 4; r++)
                edge(n, a, b, c, i + r, j);
    }
    for (; i < n; i++)
        for (int j = 0; j < n; j++)
            edge(n, a, b, c, i, j);
}
