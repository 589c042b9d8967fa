#include "harness.h"

void depthwise_conv(const float *input, const float *weights, float *output, int channels,
                    int height, int width);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int channels = large ? 96 : 16, side = large ? 112 : 28;
    const int reps = large ? 5 : 550;

    float *input = static_cast<float *>(bench_alloc(channels * side * side, sizeof *input));
    float *weights = static_cast<float *>(bench_alloc(channels * 9, sizeof *weights));
    float *output = static_cast<float *>(bench_alloc(channels * side * side, sizeof *output));
    bench_fill_f32(input, channels * side * side, -1, 1);
    bench_fill_f32(weights, channels * 9, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        depthwise_conv(input, weights, output, channels, side, side);
    bench_stop();

    bench_hash_f32(output, channels * side * side);
    return bench_report();
}
