/* A filter that is centred on each sample; samples outside the signal count as zero. */
#pragma loopwright auto
void centred_filter(const float *in, float *out, int n, const float *taps, int radius)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = -radius; k <= radius; k++)
            if (i + k >= 0 && i + k < n)
                sum += in[i + k] * taps[k + radius];
        out[i] = sum;
    }
}
