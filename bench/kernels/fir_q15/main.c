#include "harness.h"

void fir_q15(const int16_t *pSrc, const int16_t *pCoeffs, int16_t *pDst, uint32_t numTaps,
             uint32_t blockSize);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int length = large ? 441000 : 480, taps = large ? 101 : 29;
    const int reps = large ? 36 : 39000;

    int16_t *in = bench_alloc(length + taps, sizeof *in);
    int16_t *coefficients = bench_alloc(taps, sizeof *coefficients);
    int16_t *out = bench_alloc(length, sizeof *out);
    for (int i = 0; i < length + taps; i++)
        in[i] = (int16_t)bench_int(-32768, 32767);
    for (int i = 0; i < taps; i++)
        coefficients[i] = (int16_t)bench_int(-300, 300);

    bench_start();
    for (int r = 0; r < reps; r++)
        fir_q15(in, coefficients, out, taps, length);
    bench_stop();

    bench_hash(out, length * sizeof *out);
    return bench_report();
}
