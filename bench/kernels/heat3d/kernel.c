/* Explicit steps of the heat equation in a box with fixed walls. */
#define IDX(x, y, z) (((z) * ny + (y)) * nx + (x))

#pragma loopwright auto
void heat3d(int steps, int nx, int ny, int nz, float *u, float *v, float rate)
{
    for (int t = 0; t < steps; t++) {
        for (int z = 1; z < nz - 1; z++)
            for (int y = 1; y < ny - 1; y++)
                for (int x = 1; x < nx - 1; x++) {
                    float around = u[IDX(x - 1, y, z)] + u[IDX(x + 1, y, z)] +
                                   u[IDX(x, y - 1, z)] + u[IDX(x, y + 1, z)] +
                                   u[IDX(x, y, z - 1)] + u[IDX(x, y, z + 1)];
                    v[IDX(x, y, z)] = u[IDX(x, y, z)] + rate * (around - 6.0f * u[IDX(x, y, z)]);
                }
        float *swap = u;
        u = v;
        v = swap;
    }
}
