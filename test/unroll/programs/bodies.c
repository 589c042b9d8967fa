/* Bodies that are hard to copy. */
#include <assert.h>
#include <stdio.h>

#define SKIP_IF(c) if (c) continue
#define STOP_IF(c) if (c) break
#define SQUARE(x) x * x
#define CURRENT (i * 2)
#define TWICE(s) s; s

static unsigned h;
static void mix(int value) { h = h * 31u + (unsigned)value; }

static int jumps(int n, int stop) {
  int i;
#pragma loopwright unroll(4)
  for (i = 1; i < n; i++) {
    SKIP_IF(i % 3 == 0);
    STOP_IF(i == stop);
    mix(i);
  }
  mix(i);
#pragma loopwright unroll(3) remainder(prolog)
  for (i = 0; i <= n; i += 2) {
    if (i % 3 == 0) {
      if (i % 4 == 0)
        continue; /* two paths share the rest */
      mix(7);
    }
    if (i == stop)
      break;
    mix(i);
  }
  mix(i);
#pragma loopwright unroll(4) remainder(prolog, unrolled)
  for (i = n; i-- > 0;) {
    if (i == stop)
      break;
    else if (i & 1)
      continue;
    mix(i);
  }
  mix(i);
  i = 0;
#pragma loopwright unroll(3) /* expect: tested */
  do {
    if (i == stop)
      break;
    if (i % 2)
      continue;
    mix(i);
  } while (++i < n);
  mix(i);
#pragma loopwright unroll(2)
  for (int k = 0; k < n; k++) {
    mix(({
      if (k == stop + 1)
        return k;
      if (k == 2)
        continue;
      k * 3;
    }));
  }
  return -1;
}

static void macros(int n) {
#pragma loopwright unroll(4)
  for (int i = 0; i < n; i++) {
    assert(i < n);
    mix(i);
  }
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++)
    mix(SQUARE(i));
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++)
    mix(CURRENT);
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++) {
    TWICE(mix(i));
    mix(1 << i | (i & 3) | -i % 5 | !i);
  }
}

static void statics(int n) {
#pragma loopwright unroll(4)
  for (int i = 0; i < n; i++) {
    static const int table[4] = {3, 1, 4, 1};
    static int calls;
    mix(table[i % 4] + calls++);
  }
#pragma loopwright unroll(4) /* expect: not-copyable */
  for (int i = 0; i < n; i++)
    if (i % 2) {
      static int odd;
      mix(++odd);
    }
}

static void hidden(int n, int stop) {
#pragma loopwright unroll(3) /* expect: tested */
  for (int i = 0; i < n; i++) {
#ifdef __OPTIMIZE__
    if (i == stop)
      break;
    mix(i);
#else
    if (i != stop)
      mix(i);
    else
      i = n;
#endif
  }
#pragma loopwright peel(2)
  for (int i = 0; i < n; i++) {
#ifdef __OPTIMIZE__
    if (i == stop)
      continue;
#else
    if (i != stop)
#endif
    mix(i);
  }
#pragma loopwright unroll(2) /* expect: not-copyable */
  for (int i = 0; i < n; i++) {
#ifdef __OPTIMIZE__
    static unsigned calls;
    if (++calls == 0)
      mix(0);
#endif
    mix(i);
  }
}

static void places(int n, int mode) {
  if (mode)
#pragma loopwright unroll(2)
    for (int i = 0; i < n; i++) {
      if (i & 1)
        mix(i);
    }
  else
    mix(-1);
  int i = 0;
again:
#pragma loopwright unroll(4)
  for (; i < n; i++) {
    if (i == 5 && mode--> 0)
      goto again;
    typedef unsigned char byte;
    enum { SEVEN = 7 };
    mix((byte)(i * SEVEN));
  }
#pragma loopwright unroll(4) /* expect: tested */
  for (i = 0; i < n; i++)
    if (i % 4 == 1)
      i++;
#pragma loopwright unroll(4)
  for (i = 0; i < n; i++)
    ;
  mix(i);
#pragma loopwright unroll(2) /* expect: tested */
  for (volatile int v = 0; v < n; v++)
    mix(v);
}

static void entered(int n) {
  int i = 1;
  if (n % 2)
    goto inside;
#pragma loopwright unroll(2) /* expect: not-copyable */
  for (i = 0; i < n; i++) {
    mix(1);
  inside:
    mix(i);
  }
#pragma loopwright unroll(2000) /* expect: limit */
  for (i = 0; i < n; i++)
    mix(i);
}

int main(void) {
  for (int n = -1; n <= 13; n++) {
    for (int stop = 0; stop <= n + 1; stop++) {
      mix(jumps(n, stop));
      hidden(n, stop);
    }
    macros(n);
    statics(n);
    places(n, n % 3);
    entered(n);
    printf("%u\n", h);
  }
  return 0;
}
