/* Every helper variable must stand at the top of a block. */
#include <stdio.h>

static unsigned walk(int from, int n, int stop, const int *flag) {
  unsigned h = 1;
  double sum = 1;
  int i;
#pragma loopwright unroll(4)
  for (i = from; i < n * 2 - 1; i++) {
    int twice = 2 * i;
    if (i % 3 == 0) {
      if (i % 2 == 0)
        continue;
      h++;
    }
    if (i == stop)
      break;
    h = h * 31u + (unsigned)twice;
  }
#pragma loopwright unroll(3) reassociate
  for (i = from; i <= n; i += 2) {
    if (i == stop)
      break;
    sum += i;
  }
  h += (unsigned)i;
#pragma loopwright unswitch
  for (i = 0; i < n; i++)
    if (i > 2 && *flag)
      h *= 3u;
#pragma loopwright unroll(full)
  for (i = 0; i < 3; i++) {
    unsigned unused_at_first = h + 1u, copy = h;
    h = copy * 5u + (i ? unused_at_first : 0u);
  }
#pragma loopwright peel(1, 1)
  for (i = from; i < n; i++)
    h = h * 7u + (unsigned)i;
  return h + (unsigned)(int)sum;
}

int main(void) {
  int n, stop;
  for (n = -1; n <= 9; n++)
    for (stop = 0; stop <= 9; stop++)
      printf("%u\n", walk(n % 3 - 1, n, stop, &n));
  return 0;
}
