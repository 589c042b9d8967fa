__global__ void scale(float *y, const float *x, int n) {
#pragma loopwright unroll(4)
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += 1024)
    y[i] = 2.0f * x[i];
}

__global__ void shift(float *y, int rounds) {
  __shared__ float tile[256];
#pragma loopwright unroll(2) /* expect: tested */
  for (int round = 0; round < rounds; round++) {
    tile[threadIdx.x] = y[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] += tile[(threadIdx.x + round) % 256];
    __syncthreads();
  }
}

__device__ float warp_sum(float value) {
#pragma loopwright unroll(full)
  for (int gap = 16; gap > 0; gap >>= 1)
    value += __shfl_down_sync(0xffffffffu, value, gap);
  return value;
}
