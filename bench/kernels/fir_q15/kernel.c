/* A fixed-point FIR filter in the style of DSP libraries. The input has taps - 1 extra samples. */
#include <stdint.h>

#pragma loopwright auto
void fir_q15(const int16_t *pSrc, const int16_t *pCoeffs, int16_t *pDst, uint32_t numTaps,
             uint32_t blockSize)
{
  const int16_t *px, *pb;
  int32_t acc;
  uint32_t tapCnt, blkCnt = blockSize;

  while (blkCnt > 0U) {
    acc = 0;
    px = pSrc++;
    pb = pCoeffs;
    tapCnt = numTaps;
    while (tapCnt > 0U) {
      acc += (int32_t)*px++ * *pb++;
      tapCnt--;
    }
    *pDst++ = (int16_t)(acc >> 15);
    blkCnt--;
  }
}
