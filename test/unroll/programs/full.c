/* unroll(full): where the count comes from, and where a literal counter would draw a warning. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static unsigned h;
static unsigned data[64];
static void mix(long long value) { h = h * 31u + (unsigned)value; }

static void counts(int n, unsigned bits, size_t base) {
  int i;
#pragma loopwright unroll(full)
  for (i = 10; i > 0; i -= 3)
    mix(i);
  mix(i);
#pragma loopwright unroll(full)
  for (unsigned gap = 16; gap; gap >>= 1)
    h ^= h >> gap;
#pragma loopwright unroll(full)
  for (int size = 1, level = 0; size <= 27; size *= 3, level++)
    mix(size + level);
#pragma loopwright unroll(full)
  for (uint8_t k = 254; k != 2; k++)
    mix(k);
#pragma loopwright unroll(full)
  for (size_t k = 3; k-- > 0;)
    mix(data[k]);
#pragma loopwright unroll(full)
  for (int k = n - 1; k <= n + 1; k++)
    mix(k);
#pragma loopwright unroll(full)
  for (size_t k = base; k < base + 4; k++)
    mix((long long)k);
#pragma loopwright unroll(full)
  for (const unsigned *p = data; p < data + 3; p++)
    mix(*p);
#pragma loopwright unroll(full)
  for (i = 0; i < 0; i++)
    h += (unsigned)n;
#pragma loopwright unroll(full)
  for (unsigned rest = bits; rest != 0; rest >>= 8)
    mix(rest & 255);
  int left = 3;
#pragma loopwright unroll(full)
  do
    mix(left);
  while (--left);
#pragma loopwright unroll(full) /* expect: limit */
  for (i = 0; i < 5000; i++)
    h += (unsigned)i;
#pragma loopwright unroll(full) /* expect: not-counted */
  for (i = 0; i < 4; i++)
    i -= n == 100;
}

static void limits(int n, unsigned count) {
  int i;
#pragma loopwright unroll(full)
  for (i = 0; i < MIN(n, 3); i++)
    mix(i);
  mix(i);
#pragma loopwright unroll(full)
  for (unsigned k = 0; k < (count & 7); k++)
    mix(k);
#pragma loopwright unroll(full) assume(count <= 12)
  for (unsigned k = count; k > 0; k--)
    mix(k);
#pragma loopwright unroll(full) assume(n < 12)
  for (int k = 0; k < n; k++)
    mix(k);
  unsigned left = count % 4;
#pragma loopwright unroll(full) assume(left < 4)
  while (left--)
    mix(left);
  mix(left);
}

static void literals(unsigned u, unsigned char small, int n) {
  unsigned three[3] = {u, u + 1, u + 2};
  unsigned char bytes[4];
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++) {
    const unsigned before = u * 2u;
    if (i > 0)
      h += three[i - 1] + before;
    h += i < 2 ? three[i + 1] : 0;
  }
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++)
    if (n > 100)
      h /= (unsigned)i;
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++)
    if (n > 100)
      h <<= 16 * i;
#pragma loopwright unroll(full)
  for (unsigned i = 0; i < 3; i++)
    h += u >= i;
#pragma loopwright unroll(full)
  for (int i = 0; i < 400; i += 150)
    h += small < i;
#pragma loopwright unroll(full)
  for (int i = 0; i < 4; i++)
    bytes[i] = i * 100;
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++)
    h += (u & 1) == (unsigned)i || three[i] == three[0];
#pragma loopwright unroll(full)
  for (int i = 2; i < 4; i++)
    h += (n && i) + (2 ^ i);
#pragma loopwright unroll(full)
  for (size_t i = 0; i < 2; i++)
    memset(bytes, 7, i);
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++)
    switch (i) {
    case 0:
      continue;
    case 1:
      mix(bytes[3]);
    }
#pragma loopwright unroll(full)
  for (int i = 0; i < 2; i++)
#pragma loopwright unroll(full)
    for (int j = 0; j < 2; j++)
      mix(data[2 * i + j]);
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++) {
    if (i == 7)
      goto out;
    if (i == 1)
      goto next;
    mix(i);
  next:;
  }
  mix(bytes[0]);
out:;
}

int main(void) {
  for (unsigned k = 0; k < 64; k++)
    data[k] = k * k + 4;
  for (int n = -1; n <= 11; n++) {
    counts(n, 1u << (n + 1) * 2, n == 3 ? SIZE_MAX - 1 : (size_t)n + 1);
    limits(n, (unsigned)n + 1);
    literals((unsigned)n + 1, (unsigned char)(n * 20), n);
    printf("%u\n", h);
  }
  return 0;
}
