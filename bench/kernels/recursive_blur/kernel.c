/* A second-order recursive blur in Deriche's manner: along each row both ways, then down. */
#pragma loopwright auto
void recursive_blur(int h, int w, const float *in, float *rows, float *out, float a0, float a1,
                    float b1, float b2)
{
    int x, y;
    float last_in, y1, y2, now;

    for (y = 0; y < h; y++) {
        last_in = y1 = y2 = 0.0f;
        for (x = 0; x < w; x++) {
            now = a0 * in[y * w + x] + a1 * last_in + b1 * y1 + b2 * y2;
            rows[y * w + x] = now;
            last_in = in[y * w + x];
            y2 = y1;
            y1 = now;
        }
        y1 = y2 = 0.0f;
        for (x = w - 1; x >= 0; x--) {
            now = a0 * in[y * w + x] + b1 * y1 + b2 * y2;
            rows[y * w + x] += now;
            y2 = y1;
            y1 = now;
        }
    }
    for (x = 0; x < w; x++) {
        last_in = y1 = y2 = 0.0f;
        for (y = 0; y < h; y++) {
            out[y * w + x] = a0 * rows[y * w + x] + a1 * last_in + b1 * y1 + b2 * y2;
            last_in = rows[y * w + x];
            y2 = y1;
            y1 = out[y * w + x];
        }
    }
}
