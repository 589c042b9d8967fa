// A 3x3 depthwise convolution with zero padding and ReLU6, one plane a channel.
#include <algorithm>

constexpr int kSize = 3;

#pragma loopwright auto
void depthwise_conv(const float *input, const float *weights, float *output, int channels,
                    int height, int width) {
  for (int c = 0; c < channels; ++c) {
    const float *plane = input + c * height * width;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        float acc = 0.0f;
        for (int ky = 0; ky < kSize; ++ky) {
          for (int kx = 0; kx < kSize; ++kx) {
            const int iy = y + ky - 1, ix = x + kx - 1;
            const bool inside = static_cast<unsigned>(iy) < static_cast<unsigned>(height) &&
                                static_cast<unsigned>(ix) < static_cast<unsigned>(width);
            if (inside) acc += plane[iy * width + ix] * weights[(c * kSize + ky) * kSize + kx];
          }
        }
        output[(c * height + y) * width + x] = std::min(std::max(acc, 0.0f), 6.0f);
      }
    }
  }
}
