/* A convolution layer with stride and padding, on height x width x channels tensors. */
#pragma loopwright auto
void strided_conv(const float *in, const float *filters, float *out, int height, int width,
                  int in_ch, int out_ch, int size, int stride, int pad)
{
    const int out_h = (height + 2 * pad - size) / stride + 1;
    const int out_w = (width + 2 * pad - size) / stride + 1;

    for (int oy = 0; oy < out_h; ++oy)
        for (int ox = 0; ox < out_w; ++ox)
            for (int oc = 0; oc < out_ch; ++oc) {
                float total = 0.f;
                for (int fy = 0; fy < size; ++fy) {
                    const int y = oy * stride - pad + fy;
                    if (y < 0 || y >= height)
                        continue;
                    for (int fx = 0; fx < size; ++fx) {
                        const int x = ox * stride - pad + fx;
                        if (x < 0 || x >= width)
                            continue;
                        for (int ic = 0; ic < in_ch; ++ic)
                            total += in[(y * width + x) * in_ch + ic] *
                                     filters[((oc * size + fy) * size + fx) * in_ch + ic];
                    }
                }
                out[(oy * out_w + ox) * out_ch + oc] = total;
            }
}
