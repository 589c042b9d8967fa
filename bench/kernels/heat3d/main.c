#include "harness.h"

void heat3d(int steps, int nx, int ny, int nz, float *u, float *v, float rate);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int steps = 20, nx = large ? 150 : 31;
    const int ny = large ? 130 : 24, nz = large ? 120 : 20;
    const int reps = large ? 5 : 740;

    float *u = bench_alloc(nx * ny * nz, sizeof *u);
    float *v = bench_alloc(nx * ny * nz, sizeof *v);
    bench_fill_f32(u, nx * ny * nz, 1, 2);
    bench_fill_f32(v, nx * ny * nz, 1, 2);

    bench_start();
    for (int r = 0; r < reps; r++)
        heat3d(steps, nx, ny, nz, u, v, 0.1f);
    bench_stop();

    bench_hash_f32(u, nx * ny * nz);
    bench_hash_f32(v, nx * ny * nz);
    return bench_report();
}
