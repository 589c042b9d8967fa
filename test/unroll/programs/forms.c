/* Headers as people write them. */
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define STRIDE 3
#define SIZE 10
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define BELOW(a, b) a < b
#define NEXT(x) x++
enum { LANES = 6 };

static unsigned h;
static unsigned data[128];
static void mix(long long value) { h = h * 31u + (unsigned)value; }

struct image {
  int width, height;
  float *pixels;
};

static void pointers(const unsigned *first, const unsigned *last, int step) {
  const unsigned *p;
#pragma loopwright unroll(4)
  for (p = first; p != last; p++)
    h = h * 3u + *p + p[1];
  mix(p - first);
#pragma loopwright unroll(3) remainder(prolog)
  for (p = last; p > first; p--)
    h = h * 3u + *p;
#pragma loopwright unroll(4)
  for (p = first; p + 2 <= last; p += 2)
    h = h * 3u + p[0] - p[1];
#pragma loopwright unroll(4)
  for (p = first; p < last; p += step)
    h = h * 3u + *p;
  p = first;
#pragma loopwright unroll(4) remainder(unrolled)
  while (p < last)
    h = h * 5u + *p++;
#pragma loopwright unroll(2)
  for (p = first; p < last; ++p)
    if (p)
      h += *p;
}

/* The end may be null, and then only the break ends the loop. */
static void sentinel(const char *text, const char *end) {
#pragma loopwright unroll(4) /* expect: tested */
  for (const char *p = text; p != end; p++) {
    if (!*p)
      break;
    mix(*p);
  }
}

static void countdowns(unsigned count, int n) {
  const unsigned *in = data;
  unsigned left = count;
#pragma loopwright unroll(4)
  while (left > 0) {
    h = h * 3u + *in++;
    left--;
  }
  left = count;
#pragma loopwright unroll(4)
  while (left--)
    h = h * 3u + *in++;
  mix(left);
  left = count + 1;
#pragma loopwright unroll(4)
  do
    h = h * 3u + *in++;
  while (--left);
#pragma loopwright unroll(3) remainder(unrolled)
  for (left = count; left; --left)
    mix(left);
#pragma loopwright unroll(2)
  for (int i = n; --i >= 0;)
    mix(i);
#pragma loopwright unroll(4)
  for (; n >= 4; n -= 4)
    mix(n);
  mix(n);
}

static void bounds(struct image *image, const char *text, int n, size_t size, unsigned char small) {
#pragma loopwright unroll(4)
  for (int x = 0; x < image->width; x++)
    image->pixels[x] += (float)x;
#pragma loopwright unroll(4)
  for (int i = 0; i < image->width * image->height - 1; i++)
    image->pixels[i] *= 0.5f;
#pragma loopwright unroll(4)
  for (int i = 1; i < MIN(n, 9); i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (size_t i = 0; i < small; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (size_t i = 1; i + 1 < size; i++)
    h = h * 3u + data[i - 1] + data[i + 1];
#pragma loopwright unroll(4)
  for (int i = 0; i < (int)size; i += STRIDE)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (int i = 0; BELOW(i, n); NEXT(i))
    mix(i);
#pragma loopwright unroll(2) /* expect: tested */
  for (size_t i = 0; i < strlen(text); i++)
    printf("%c", text[i]);
#pragma loopwright unroll(3) /* expect: tested */
  for (int i = 0; i < n && data[i] != 20; i++)
    mix(i);
}

static void constants(int n) {
#pragma loopwright unroll(4)
  for (int i = 0; i < SIZE; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4) remainder(prolog, unrolled)
  for (unsigned i = 2; i <= SIZE + 2; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(3)
  for (int i = LANES; i > 0; i--)
    h = h * 3u + data[i];
#pragma loopwright unroll(8)
  for (int i = 0; i < 3; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (int i = 0; i < 4 * n; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (size_t i = 0; i < sizeof data / sizeof data[0]; i++)
    h = h * 3u + data[i];
#pragma loopwright unroll(4)
  for (int i = INT_MAX - 9; i < INT_MAX; i++)
    mix(i);
}

static void several(int n, int step) {
  int i, j;
  const unsigned *p = data;
#pragma loopwright unroll(4)
  for (i = 0, j = 1; i < n; i++, j += 2, p += step)
    h = h * 3u + data[j] + *p;
  mix(i + j);
#pragma loopwright unroll(2)
  for (int a = 0, b = a + n; a <= b; a += 2, --b)
    mix(a * b);
#pragma loopwright unroll(4) assume(multiple(4))
  for (i = 0; i < n / 4 * 4; i++)
    mix(i);
#pragma loopwright unroll(2) /* expect: tested */
  for (i = 1; i < n; i *= 2)
    mix(i);
#pragma loopwright unroll(3) /* expect: tested */
  for (;;)
    if (mix(i), ++i > n)
      break;
}

/* GCC warns about a copy that would read past these, though it never runs. */
static unsigned short_arrays(int n) {
  static const unsigned three[3] = {4, 5, 6};
  unsigned sum = 0;
#pragma loopwright unroll(4)
  for (int i = 0; i < n; i++)
    sum = sum * 3u + three[i];
  return sum;
}

static inline void add(unsigned *a, const unsigned *b, size_t from, size_t n) {
#pragma loopwright unroll(4)
  for (size_t i = from; i < n; i++)
    a[i] += b[i];
#pragma loopwright unroll(4)
  for (size_t i = from; i < n; i += 2)
    a[i] += b[i];
#pragma loopwright unroll(4)
  for (size_t i = n; i > from; i--)
    a[i - 1] += b[i - 1];
#pragma loopwright unroll(4)
  while (n--)
    *a++ += *b++;
}

unsigned sums[64];

int main(void) {
  for (unsigned k = 0; k < 128; k++)
    data[k] = k * k + 4;
  add(sums, data, 4, 64);
  mix(sums[63]);
  for (int n = 0; n <= 19; n++) {
    float pixels[40] = {0};
    struct image image = {n, 2, pixels};
    pointers(data, data + n, 1 + n % 3);
    sentinel("some text", NULL);
    countdowns((unsigned)n, n - 2);
    bounds(&image, &"a few letters"[n % 9], n - 1, (size_t)n, (unsigned char)n);
    constants(n);
    several(n, n % 4);
    printf(" %u %u %g\n", h, short_arrays(n % 4), (double)pixels[n / 2]);
  }
  return 0;
}
