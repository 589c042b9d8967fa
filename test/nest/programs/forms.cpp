// Nests as people write them in C++. Given an argument, no two inputs overlap.
#include <cstdio>
#include <span>
#include <vector>

using Rows = std::vector<std::vector<double>>;

class Grid {
public:
  Grid(double *data, int side) : data_(data), side_(side) {}
  int side() const { return side_; }
  double &operator()(int r, int c) const { return data_[r * side_ + c]; }
  double *operator[](int r) const { return data_ + r * side_; }
  double &at(int r, int c) const { return (*this)(r, c); }

private:
  double *data_;
  int side_;
};

static void nested_vectors(Rows &c, const Rows &a) {
#pragma loopwright jam(i:2, j:2)
  for (std::size_t i = 0; i < c.size(); ++i)
    for (std::size_t j = 0; j < a.size(); ++j)
      for (std::size_t k = 0; k < a.size(); ++k)
        c[i][j] += a[i][k] * a[k][j];
}

static void spans(std::span<double> y, std::span<const double> a) {
#pragma loopwright jam(4) /* expect: guarded */
  for (std::size_t i = 0; i < y.size(); ++i)
    for (std::size_t k = 0; k < y.size(); ++k)
      y[i] += a[i * y.size() + k] * a[k];
}

static void accessors(const Grid &c, const Grid &a) {
#pragma loopwright tile(4, 4) jam(i:2) /* expect: guarded */
  for (int i = 0; i < c.side(); ++i)
    for (int j = 0; j < c.side(); ++j)
      c(i, j) = a[j][i] - a.at(i, j) / 3;
}

template <typename T> constexpr void column_sums(T *y, const T *a, int n) {
#pragma loopwright interchange /* expect: guarded */
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i)
      y[j] += a[i * n + j];
}

#ifndef NO_FALLBACK
constexpr int at_compile_time() {
  int a[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, y[3] = {};
  column_sums(y, a, 3);
  column_sums(a + 3, a, 3);
  return y[2] * 100 + a[4];
}
static_assert(at_compile_time() == 1822);
#endif

static void show(const std::vector<double> &values) {
  for (const double value : values)
    std::printf("%a ", value);
  std::puts("");
}

int main(int argc, char **) {
  for (int n = argc > 1 ? 2 : 0; n <= 9; ++n)
    for (int overlap = 0; overlap < (argc > 1 ? 1 : 2); ++overlap) {
      std::vector<double> y(n * n, 0.01), a(n * n);
      Rows c(n, std::vector<double>(n, 0.02)), rows = c;
      for (int i = 0; i < n * n; ++i)
        rows[i / n][i % n] = a[i] = (i % 11 - 5) / 90.0;
      std::vector<double> &in = overlap ? y : a;

      nested_vectors(c, overlap ? c : rows);
      for (const std::vector<double> &row : c)
        show(row);
      spans(std::span(y).first(n), in);
      show(y);
      accessors(Grid(y.data(), n), Grid(in.data(), n));
      show(y);
      column_sums(y.data() + (n > 1 ? n : 0), in.data(), n);
      show(y);
    }
}
