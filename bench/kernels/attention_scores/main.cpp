#include "harness.h"

#include <cstddef>

void attention_scores(const float *queries, const float *keys, float *scores, std::size_t heads,
                      std::size_t tokens, std::size_t dim);

int main(int argc, char **argv)
{
    const int large = bench_is_large(argc, argv);
    const int heads = large ? 12 : 4, tokens = large ? 500 : 50, dim = large ? 64 : 32;
    const int reps = large ? 1 : 680;

    float *queries = static_cast<float *>(bench_alloc(heads * tokens * dim, sizeof *queries));
    float *keys = static_cast<float *>(bench_alloc(heads * tokens * dim, sizeof *keys));
    float *scores = static_cast<float *>(bench_alloc(heads * tokens * tokens, sizeof *scores));
    bench_fill_f32(queries, heads * tokens * dim, -1, 1);
    bench_fill_f32(keys, heads * tokens * dim, -1, 1);

    bench_start();
    for (int r = 0; r < reps; r++)
        attention_scores(queries, keys, scores, heads, tokens, dim);
    bench_stop();

    bench_hash_f32(scores, heads * tokens * tokens);
    return bench_report();
}
