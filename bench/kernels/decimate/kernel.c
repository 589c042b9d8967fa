/* Low-pass filters a signal and keeps every factor-th sample, walking pointers. */
#pragma loopwright auto
void decimate(const float *in, float *out, int count, const float *taps, int num_taps, int factor)
{
    for (; count > 0; count--, in += factor) {
        const float *x = in, *h = taps;
        float sum = 0.0f;
        int k = num_taps;
        while (k--)
            sum += *x++ * *h++;
        *out++ = sum;
    }
}
