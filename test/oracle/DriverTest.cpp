// The kinds of functions that get a driver. In each, `WRONG` is zero in the right rewrite and one
// in the broken one, so that each is shown both to pass and to be able to fail.
#include "Versions.h"
#include "support/Paths.h"

namespace loopwright::oracle {
namespace {

void checkBothWays(Request What, const std::set<std::string> &Functions) {
  What.Flags.emplace_back("-DWRONG=0");
  EXPECT_THAT(judged(What), says(0, " of " + std::to_string(Functions.size()) + " function"));
  What.Flags.back() = "-DWRONG=1";
  EXPECT_EQ(differing(judged(What)), Functions);
}

constexpr const char *InC = R"(
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define UP_TO(i, n) for (int i = 0; i < (n); i++)
typedef struct { unsigned char *pixels; int size[2], stride; unsigned dark : 1; } Image;
struct node { struct node *next; unsigned value; };
enum mode { Add, Xor };
static unsigned table[12][7], total;
extern int limit;
void report(int value);

void rows(double **a, int m, int n) {
  for (int i = 0; i < m; i++) for (int j = 0; j < n<%%% - WRONG%>; j++) a[i][j] *= 2;
}
void variable(int m, int n, double a[m][n]) {
  for (int i = 1<%%% + WRONG%>; i < m; i++) for (int j = 0; j < n; j++) a[i][j] += a[i - 1][j];
}
static float large[500][500];
void roomy(int n, const float by[500][500]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n<%%% - WRONG * (i == 17)%>; j++) large[i][j] *= by[j][i];
}
void behind(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i - 2<%%% + WRONG%>];
}
void image(const Image *in) {
  for (int y = 0; y < in->size[0]; y++)
    for (int x = 0; x < in->size[1]; x++) in->pixels[y * in->stride + x] ^= 1<%%% + WRONG * in->dark%>;
}
unsigned list(const struct node *p) {
  unsigned h = 0;
  for (int i = 0; p; p = p->next, i++) h = h * 3 + p->value<%%% + WRONG * (i == 9)%>;
  return h;
}
static inline void globals(int n, enum mode how) {
  for (int i = 0; i < n && i < limit; i++) total += how ? table[i][3] : <%1%%1 + WRONG%>;
}
void gather(float *out, const float *in, const int *at, int n) {
  for (int i = 0; i < n; i++) out[i] = in[at[i]<%%% * !WRONG%>];
}
int *allocates(int n) {
  int *p = n > 0 ? malloc(n * sizeof *p) : NULL;
  for (int i = 0; p && i < n; i++) p[i] = i<%%% + WRONG%>;
  return p;
}
const char *scans(const char *s) {
  while (*s && *s != ',') s++;
  return s<%%% + WRONG%>;
}
void prints(FILE *to, int n) { for (int i = 0; i < n; i++) fprintf(to, "%d\n", i<%%% + WRONG%>); }
void formats(char *to, int n) { for (int i = 0; i < n; i++) to += sprintf(to, "%d", i<%%% + WRONG%>); }
void copies(char *to, const char *from, int n) {
  for (int i = 0; i < n; i++) memmove(to + 4 * i, from + i, 3<%%% - WRONG%>);
}
void fails(int n) { for (int i = 0; i < n; i++) errno = <%EDOM%%WRONG ? ERANGE : EDOM%>; }
void imports(int n) { for (int i = 0; i < n; i++) report(<%i%%WRONG ? n - 1 - i : i%>); }
void calls(float (*f)(float), float *a, int n) {
  for (int i = 0; i < n; i++) a[i] = <%%%WRONG ? f(a[0]) : %>f(a[i]);
}
unsigned remembers(int n) {
  static unsigned calls;
  const unsigned before = calls;
  UP_TO(i, n) { calls += 1<%%% + WRONG%>; }
  return before;
}
)";

const std::set<std::string> FunctionsInC = {"rows",   "variable", "roomy",  "behind",    "image",
                                            "list",   "globals",  "gather", "allocates", "scans",
                                            "prints", "formats",  "copies", "fails",     "imports",
                                            "calls",  "remembers"};

constexpr const char *InCxx = R"(
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
namespace lib {
class Grid {
public:
  Grid(int width, int height) : width_(width), height_(height), cells_(width * height) {}
  float &at(int x, int y) { return cells_[y * width_ + x]; }
  void scale(float by) {
    for (int y = 0; y < height_; y++) for (int x = 0; x < width_<%%% - WRONG%>; x++) at(x, y) *= by;
  }
private:
  int width_, height_;
  std::vector<float> cells_;
};
struct Body { std::array<float, 3> at; float mass; };
void move(std::vector<Body> &all) { for (Body &one : all) one.at[2<%%% - WRONG%>] += one.mass; }
} // namespace lib
void nested(const std::vector<std::vector<double>> &in, std::vector<double> &out) {
  for (std::size_t i = 0; i < in.size(); i++)
    for (std::size_t j = 0<%%% + WRONG%>; j < in[i].size(); j++) out[j] += in[i][j];
}
void spans(std::span<const float> in, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); i++) out[i] = in[2 * i<%%% + WRONG%>];
}
std::vector<int> returns(const std::string &text) {
  std::vector<int> found;
  for (char c : text) found.push_back(c<%%% + WRONG%>);
  return found;
}
void appends(std::vector<int> &all) {
  for (std::size_t i = 0; i < all.size() && i < 9; i++) all.push_back(all[i]<%%% / (1 + WRONG)%>);
}
void counts(std::map<int, unsigned> &seen, int n) { for (int i = 0; i < n; i++) seen[i] += 1<%%% + WRONG%>; }
void throws(int n) {
  for (int i = 0; i < n; i++) if (i == 7) throw std::runtime_error(<%%%WRONG ? "eight" : %>"seven");
}
template <typename T> constexpr T total(const T *a, int n) {
  T s = 0;
  for (int i = 0; i < n; i++) s += a[i]<%%% + WRONG%>;
  return s;
}
template unsigned total(const unsigned *, int);
double user(const double *a) { return total(a, 3); }
)";

const std::set<std::string> FunctionsInCxx = {
    "scale",  "lib::move",           "nested",       "spans", "returns", "appends", "counts",
    "throws", "total<unsigned int>", "total<double>"};

TEST(Drivers, C) { checkBothWays(versions(InC), FunctionsInC); }

TEST(Drivers, Cxx) {
  Request What = versions(InCxx, "input.cpp");
  What.Flags = {"-std=c++20"};
  checkBothWays(What, FunctionsInCxx);
}

TEST(SlowDrivers, CWithClang) {
  Request What = versions(InC);
  What.Compilers = {test::llvmTool("clang")};
  checkBothWays(What, FunctionsInC);
}

TEST(SlowDrivers, CxxWithClang) {
  Request What = versions(InCxx, "input.cpp");
  What.Flags = {"-std=c++20"};
  What.Compilers = {test::llvmTool("clang++")};
  checkBothWays(What, FunctionsInCxx);
}

TEST(Drivers, OldStandards) {
  constexpr const char *Text = R"(
unsigned sum(const unsigned *a, long n) {
  unsigned s = 0;
  long i;
  for (i = 0; i < n; i++) { unsigned v = a[i]; s += v<%%% + 0%>; }
  return s;
}
)";
  for (const auto &[Path, Standard] : {std::pair{"a.c", "-std=c89"}, {"a.cpp", "-std=c++98"}}) {
    Request What = versions(Text, Path);
    What.Compilers = {"gcc", test::llvmTool("clang")};
    What.Flags = {Standard, "-pedantic-errors", "-Wall", "-Werror"};
    EXPECT_THAT(judged(What), says(0, "1 function"));
  }
}

TEST(Drivers, AnotherMachineUnderAnEmulator) {
  Request What = versions(R"(
void add(float *a, int n) {
  int i = 0;
<%%%#ifdef __aarch64__
  typedef float lanes __attribute__((vector_size(16), aligned(4)));
  for (; n - i >= 4 - WRONG; i += 4) *(lanes *)(a + i) += 1;
#endif%>
  for (; i < n; i++) a[i] += 1;
})");
  What.Compilers = {"aarch64-linux-gnu-gcc"};
  What.RunWith = "qemu-aarch64";
  checkBothWays(What, {"add"});
}

} // namespace
} // namespace loopwright::oracle
