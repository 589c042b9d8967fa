// The correlation of two signals at each lag from 0 up.
#include <span>

#pragma loopwright auto
void cross_correlate(std::span<const double> a, std::span<const double> b, std::span<double> out)
{
    for (std::size_t lag = 0; lag < out.size(); ++lag) {
        double sum = 0;
        for (std::size_t i = 0; i + lag < a.size(); ++i)
            sum += a[i + lag] * b[i];
        out[lag] = sum;
    }
}
