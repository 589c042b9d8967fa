// Scaled dot products of every query with every key, for each head.
#include <cmath>
#include <cstddef>

#pragma loopwright auto
void attention_scores(const float *queries, const float *keys, float *scores, std::size_t heads,
                      std::size_t tokens, std::size_t dim)
{
    const float scale = 1.0f / std::sqrt(static_cast<float>(dim));
    for (std::size_t h = 0; h < heads; ++h) {
        for (std::size_t i = 0; i < tokens; ++i) {
            const float *q = queries + (h * tokens + i) * dim;
            for (std::size_t j = 0; j < tokens; ++j) {
                const float *k = keys + (h * tokens + j) * dim;
                float dot = 0.0f;
                for (std::size_t d = 0; d < dim; ++d)
                    dot += q[d] * k[d];
                scores[(h * tokens + i) * tokens + j] = dot * scale;
            }
        }
    }
}
