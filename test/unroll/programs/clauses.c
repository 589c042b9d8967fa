/* peel, unswitch and reassociate. The sums are of small integers, so their order changes no bit. */
#include <stddef.h>
#include <stdio.h>

static unsigned trace;
static void mix(int value) { trace = trace * 31u + (unsigned)value; }
static int logged(int value) {
  mix(value);
  return value;
}

struct node {
  const struct node *next;
  int value;
};
struct options {
  short invert, scale;
};

static void peeling(int n, int stop, const struct node *list) {
  int i;
#pragma loopwright peel(1)
  for (const struct node *at = list; at; at = at->next)
    mix(at->value);
#pragma loopwright peel(5)
  for (i = 0; i < logged(n); i++) {
    if (i == stop)
      break;
    if (i == 1)
      continue;
    mix(i);
  }
  mix(i);
#pragma loopwright peel(1, 1)
  for (i = 0; i < 6; i++)
    mix(i);
#pragma loopwright peel(4)
  for (i = 0; i < 2; i++)
    mix(i);
#pragma loopwright peel(1, 2) unroll(2)
  for (i = n; i > 0; i--)
    mix(i);
#pragma loopwright peel(0, 1) /* expect: not-counted */
  for (const struct node *at = list; at; at = at->next)
    mix(at->value);
}

static unsigned unswitching(int n, int stop, int flag, int divisor, const struct options *given) {
  unsigned h = 1;
  int i;
#pragma loopwright unswitch unroll(2)
  for (i = 0; i < n; i++) {
    const unsigned doubled = h * 2u;
    if (flag && i % 2)
      h += doubled;
    h += divisor > 1 ? 3u : (unsigned)i;
  }
#pragma loopwright unswitch
  for (i = 0; i < n; i++) {
    if (i == stop)
      break;
    if (i < 2)
      continue;
    if (given->invert)
      h = ~h;
    h = h * 3u + (unsigned)i;
  }
  h += (unsigned)i;
#pragma loopwright unswitch
  for (i = n; i-- > 0;)
    if (100 / divisor > 30)
      h = h * 5u + 1u;
  h += (unsigned)i;
  i = 0;
#pragma loopwright unswitch
  do {
    if (i > 1 && given->scale)
      h *= 7u;
    if (i == stop)
      break;
  } while (++i < n);
  h += (unsigned)i;
#pragma loopwright unswitch
  for (i = 0; i < n; i++) {
    if (flag)
      goto skip;
    h += 9u;
  skip:
    h *= 3u;
  }
#pragma loopwright unswitch /* expect: shape */
  for (i = 0; i < n; i++)
    if (flag)
      flag--;
  return h + (unsigned)flag;
}

static float sums(const float *restrict x, float *restrict out, int n, int stop) {
  float sum = 100.0f, seen = 0.0f;
  double product = 3.0;
#pragma loopwright reassociate(4)
  for (int i = 0; i < n; i++) {
    sum = sum + x[i] * x[i] - 1.0f;
    if (i % 3)
      product *= 2.0;
  }
#pragma loopwright unroll(6) reassociate(2)
  for (int i = 0; i < n; i++) {
    seen += x[i];
    sum -= seen;
  }
#pragma loopwright unroll(3) reassociate
  for (int i = 0; i < n; i++)
    *out += x[i];
#pragma loopwright unroll(full) reassociate(2)
  for (int i = 0; i < 5; i++)
    sum += x[i];
#pragma loopwright reassociate(4)
  for (int i = 0; i < n; i++) {
    if (i == stop)
      return sum + (float)product;
    if (i == 2 * stop - 9)
      break;
    sum += x[i];
  }
  return sum - (float)product;
}

int main(void) {
  const struct node third = {NULL, 3}, second = {&third, 2}, first = {&second, 1};
  const struct node *const lists[] = {NULL, &third, &second, &first};
  const struct options options[] = {{0, 1}, {1, 0}};
  float x[16];
  for (int k = 0; k < 16; k++)
    x[k] = (float)(k % 5);
  for (int n = 0; n <= 13; n++)
    for (int stop = 0; stop <= n + 1; stop++) {
      float out = 5.0f;
      const float sum = sums(x, n ? &out : NULL, n, stop);
      const int unused = n <= 2 || stop < 2;
      peeling(n, stop, lists[n % 4]);
      printf("%u %u %g %g\n", trace,
             unswitching(n, stop, n % 3, n ? 1 + stop % 4 : 0, unused ? NULL : &options[n % 2]),
             (double)sum, (double)out);
    }
  return 0;
}
