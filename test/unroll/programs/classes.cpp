// Ranges, iterators, destructors, exceptions, templates and constant evaluation.
#include <array>
#include <cstdio>
#include <list>
#include <vector>

static unsigned h;
static void mix(long long value) { h = h * 31u + static_cast<unsigned>(value); }

struct Noisy {
  int id;
  explicit Noisy(int given) : id(given) { mix(id); }
  Noisy(const Noisy &other) : id(other.id + 100) { mix(id); }
  ~Noisy() { mix(-id); }
  explicit operator bool() const { return id > 0; }
};

namespace counting {
struct Upto {
  int last;
};
struct Cursor {
  int at;
  int operator*() const { return at; }
  void operator++() { mix(++at); }
  bool operator!=(int last) const { return at < last; }
};
static Cursor begin(const Upto &) { return {0}; }
static int end(const Upto &range) { return range.last; }
} // namespace counting

static std::vector<int> squares(int n) {
  std::vector<int> values;
  for (int k = 0; k < n; k++)
    values.push_back(k * k);
  return values;
}

static void ranges(int n) {
  std::vector<int> values = squares(n);
  const std::list<int> linked(values.begin(), values.end());
  std::array<int, 6> six = {1, 2, 3, 4, 5, n};
  const int grid[2][3] = {{1, 2, n}, {4, 5, 6}};
#pragma loopwright unroll(4)
  for (int &value : values)
    value += n;
#pragma loopwright unroll(3) remainder(prolog)
  for (const double value : squares(n)) {
    if (value > 50)
      break;
    mix(static_cast<long long>(value));
  }
#pragma loopwright unroll(2) /* expect: tested */
  for (const auto &value : linked)
    mix(value);
#pragma loopwright unroll(2) /* expect: tested */
  for (int value : counting::Upto{n})
    mix(value);
#pragma loopwright unroll(4)
  for (auto &&value : six)
    mix(value++);
#pragma loopwright unroll(full)
  for (const auto &row : grid)
#pragma loopwright unroll(full)
    for (int cell : row)
      mix(cell);
#pragma loopwright unroll(full)
  for (int sign : {-1, 1, n})
    mix(sign);
#pragma loopwright peel(1, 1)
  for (int index = 0; int value : values)
    mix(value * index++);
#pragma loopwright unroll(4)
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] += static_cast<int>(i);
#pragma loopwright unroll(4)
  for (auto it = values.begin(); it != values.end(); ++it)
    h = h * 3u + static_cast<unsigned>(*it);
#pragma loopwright unroll(2) /* expect: tested */
  for (auto it = values.begin(); it != values.end();)
    it = *it % 2 ? values.erase(it) : it + 1;
  mix(static_cast<long long>(values.size()));
}

static void lifetimes(int n, int stop) {
#pragma loopwright unroll(3) /* expect: tested */
  for (Noisy outer(50); outer.id < 0 || n > 0; n--)
    mix(n);
  n = stop + 4;
#pragma loopwright unroll(3)
  for (int i = 0; i < n; i++) {
    const Noisy first(i);
    if (i % 3 == 1)
      continue;
    const Noisy second(first);
    if (i == stop)
      break;
  }
#pragma loopwright unroll(2) /* expect: tested */
  while (const Noisy next{n--}) {
    if (next.id == stop)
      continue;
    mix(next.id);
  }
#pragma loopwright unroll(2)
  for (int i = 0; i < stop; i++)
    try {
      if (i % 3 == 2)
        throw i;
      mix(i);
    } catch (int thrown) {
      mix(thrown + i);
      continue;
    }
}

static void captures(int n) {
  std::vector<int> seen;
#pragma loopwright unroll(full)
  for (int i = 0; i < 3; i++) {
    const auto scaled = [&] { return i * n; };
    seen.push_back(scaled());
    seen.push_back(i);
  }
#pragma loopwright unroll(2) /* expect: tested */
  for (int i = 0; i < 7; i++) {
    const auto skip = [&] { i += seen[1] % 2; };
    skip();
    seen.push_back(i);
  }
#pragma loopwright unroll(2) /* expect: tested */
  for (int i = 0; i < 7; i++) {
    const auto skip = [&same = i] { same++; };
    skip();
    seen.push_back(i);
  }
#pragma loopwright unroll(2)
  for ([[maybe_unused]] int value : seen)
    h++;
  for (int value : seen)
    mix(value);
}

static void pick(long value) { std::printf("%ld ", value); }
static void pick(const char *) { mix(-1); }
static void pick(int &&value) { mix(value + 1000); }

static void overloads() {
  pick("");
  pick(1);
#pragma loopwright unroll(full)
  for (int i = 0; i < 2; i++)
    pick(i);
#pragma loopwright unroll(2)
  for (int i = 0; i < 4; i++)
    pick(i);
}

constexpr int triangle(int n) {
  int sum = 0;
#pragma loopwright unroll(4) remainder(unrolled)
  for (int i = 1; i <= n; ++i) {
    switch (i % 4) {
    case 0:
      continue;
    }
    if (i > 9)
      break;
    sum += i;
  }
  return sum;
}
static_assert(triangle(7) == 24 && triangle(20) == 33);

template <class Range> static void generic(const Range &range) {
#pragma loopwright unroll(2) /* expect: guarded */
  for (const auto &value : range)
    mix(value);
}

template <int N> static void fixed(int n) {
#pragma loopwright unroll(full) /* expect: guarded */
  for (int i = 0; i < N; i++)
    mix(i);
#pragma loopwright unroll(N) /* expect: guarded */
  for (int i = 0; i < n; i++)
    mix(i);
}

class Signal {
public:
  explicit Signal(int n) : samples(static_cast<std::size_t>(n), 1.5f), count(n) {}
  int size() const { return count; }
  float amplify(bool twice) {
#pragma loopwright unswitch unroll(4)
    for (int i = 0; i < size(); i++)
      samples[static_cast<std::size_t>(i)] *= twice ? 2.0f : 3.0f;
    return samples.empty() ? 0.0f : samples.back();
  }

private:
  std::vector<float> samples;
  int count;
};

int main() {
  const short pair[2] = {3, 4};
  for (int n = 0; n <= 11; n++) {
    ranges(n);
    lifetimes(n, n / 2);
    overloads();
    captures(n);
    generic(squares(n));
    generic(pair);
    fixed<2>(n);
    fixed<5>(n);
    std::printf("%u %d %g\n", h, triangle(n), static_cast<double>(Signal(n).amplify(n % 2 != 0)));
  }
}
