// Draws small nests and clauses, and holds each verdict against the enumerated dependences.
#include "support/Dice.h"
#include "support/Expectations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <functional>
#include <map>
#include <set>

namespace loopwright::test {
namespace {

using llvm::formatv;
using Numbers = std::vector<int>;

const std::string Counters = "ijk";
/// Keeps every subscript inside the arrays, which have twice as many elements a side.
constexpr int Centre = 40;

struct Loop {
  int First = 0;
  int Step = 1;
  int Trips = 0;
};

struct Access {
  char Array = 'a';
  /// For each dimension, a factor for each counter and then a constant.
  std::vector<Numbers> Subscripts = {};
};

/// The store, and then the loads.
using Statement = std::vector<Access>;

/// One run of a statement: the number of each loop's trip, and then the statement's own number.
using Instance = Numbers;
/// Instances run in the lexicographic order of their times.
using Order = std::function<Numbers(Instance)>;

struct Case {
  std::vector<Loop> Loops;
  std::vector<Statement> Body;
  std::string Kind;
  std::string Clauses;
  Order Before;
  Order After;
  /// If set, it serves as well: `distribute` may put the second statement first.
  Order Alternative = {};
  /// Breaking one of these justifies a refusal too: earlier clauses, or a jam's other alignments.
  std::vector<Order> Excuses = {};
};

Numbers inSequence(Instance Run) { return Run; }

/// Each statement has its own copy of the loops from `Level` inward.
Order separated(int Level) {
  return [=](Instance Run) {
    Run.insert(Run.begin() + Level, Run.back());
    return Run;
  };
}

Numbers interchanged(Instance Run) {
  std::swap(Run[0], Run[1]);
  return Run;
}

Order reversed(int Level) {
  return [=](Instance Run) {
    Run[Level] = -Run[Level];
    return Run;
  };
}

/// Groups start `Shift` trips early, and the trips from `End` on stay alone.
Order jammed(int Factor, int Shift, int End) {
  return [=](Instance Run) {
    Run.insert(Run.end() - 1, Run[0]);
    if (Run[0] < End)
      Run[0] -= (Run[0] + Shift) % Factor;
    return Run;
  };
}

Order chained(const Order &First, const Order &Second) {
  return [=](const Instance &Run) { return Second(First(Run)); };
}

std::vector<Instance> instancesOf(const Case &Nest) {
  Numbers Extents;
  for (const Loop &Each : Nest.Loops)
    Extents.push_back(Each.Trips);
  Extents.push_back(static_cast<int>(Nest.Body.size()));
  std::vector<Instance> All = {{}};
  for (const int Extent : Extents)
    for (const Instance &Outer : std::exchange(All, {}))
      for (int Trip = 0; Trip < Extent; ++Trip)
        All.emplace_back(Outer).push_back(Trip);
  return All;
}

Numbers elementOf(const Access &Use, const Case &Nest, const Instance &Run) {
  Numbers Element = {Use.Array};
  for (const Numbers &Subscript : Use.Subscripts) {
    Element.push_back(Subscript.back());
    for (const auto &[Level, Each] : llvm::enumerate(Nest.Loops))
      Element.back() += Subscript[Level] * (Each.First + Each.Step * Run[Level]);
  }
  return Element;
}

/// Whether the order swaps two instances that touch one element, which one of them writes.
bool breaksDependence(const Case &Nest, const Order &After) {
  struct Touch {
    Numbers Old;
    Numbers New;
    bool Writes;
  };
  std::map<Numbers, std::vector<Touch>> ByElement;
  for (const Instance &Run : instancesOf(Nest))
    for (const auto &[Index, Use] : llvm::enumerate(Nest.Body[Run.back()]))
      ByElement[elementOf(Use, Nest, Run)].push_back({Nest.Before(Run), After(Run), Index == 0});
  for (const auto &[Element, Touches] : ByElement)
    for (const Touch &First : Touches)
      for (const Touch &Second : Touches)
        if ((First.Writes || Second.Writes) && First.Old < Second.Old && Second.New < First.New)
          return true;
  return false;
}

Access drawAccess(Dice &Draw, int Depth) {
  Access Use = {Draw.among<char>({'a', 'a', 'b'})};
  for (int Dimension = 0; Dimension < Depth; ++Dimension) {
    Numbers Subscript(Depth);
    Subscript[Dimension] = Draw.oneIn(10) ? Draw.among<int>({0, -1, 2}) : 1;
    if (Draw.oneIn(10))
      Subscript[Draw.between(0, Depth - 1)] = 1;
    Subscript.push_back(Centre + Draw.among<int>({0, 0, 0, 1, -1, 1, -1, 2, -2, 3}));
    Use.Subscripts.push_back(Subscript);
  }
  return Use;
}

void drawJam(Dice &Draw, Case &Nest, int Level, const Order &First) {
  const int Factor = Draw.between(2, 4);
  const int Trips = Nest.Loops[Level].Trips;
  Nest.Clauses += formatv("jam({0}:{1})", Counters[Level], Factor);
  Nest.After = chained(First, jammed(Factor, 0, Trips / Factor * Factor));
  Nest.Excuses = {First};
  for (int Shift = 0; Shift < Factor; ++Shift)
    Nest.Excuses.push_back(chained(First, jammed(Factor, Shift, Trips)));
}

void drawClauses(Dice &Draw, Case &Nest) {
  const int Depth = static_cast<int>(Nest.Loops.size());
  if (Nest.Kind == "jam") {
    drawJam(Draw, Nest, 0, inSequence);
  } else if (Nest.Kind == "interchange jam") {
    Nest.Clauses = "interchange ";
    drawJam(Draw, Nest, 1, interchanged);
  } else if (Nest.Kind == "interchange") {
    const auto Levels = Depth == 2
                            ? Numbers{1, 0}
                            : Draw.among<Numbers>({{0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}});
    for (const int Level : Levels)
      Nest.Clauses += (Nest.Clauses.empty() ? "interchange(" : ", ") + Counters.substr(Level, 1);
    Nest.Clauses += ")";
    Nest.After = [=](const Instance &Run) {
      Numbers Time = Run;
      llvm::transform(Levels, Time.begin(), [&](int Level) { return Run[Level]; });
      return Time;
    };
  } else if (Nest.Kind == "tile") {
    const Numbers Sides = {Draw.between(2, 3), Draw.between(2, 3)};
    Nest.Clauses = formatv("tile({0}, {1})", Sides[0], Sides[1]);
    Nest.After = [=](Instance Run) {
      Run.insert(Run.begin(), {Run[0] / Sides[0], Run[1] / Sides[1]});
      return Run;
    };
  } else if (Nest.Kind == "reverse") {
    const int Level = Draw.between(0, Depth - 1);
    Nest.Clauses = formatv("reverse({0})", Counters[Level]);
    Nest.After = reversed(Level);
  } else if (Nest.Kind == "reverse interchange") {
    Nest.Clauses = "reverse(j) interchange";
    Nest.After = chained(reversed(1), interchanged);
    Nest.Excuses = {reversed(1)};
  } else if (Nest.Kind == "skew interchange") {
    const int Factor = Draw.between(1, 2);
    Nest.Loops[0].Step = Nest.Loops[1].Step = 1;
    Nest.Clauses = formatv("skew(j, i:{0}) interchange", Factor);
    Nest.After = [=](Instance Run) {
      Run[1] += Factor * Run[0];
      return interchanged(Run);
    };
  } else if (Nest.Kind == "distribute") {
    Nest.Clauses = formatv("distribute({0})", Counters[Depth - 1]);
    Nest.After = separated(Depth - 1);
    Nest.Alternative = chained(Nest.After, reversed(Depth - 1));
  } else {
    Nest.Clauses = "fuse";
    Nest.Before = separated(0);
    Nest.After = separated(1);
  }
}

Case drawCase(Dice &Draw, const std::string &Kind) {
  Case Nest = {{}, {}, Kind, "", inSequence, {}};
  const bool NeedsTwo = Kind == "distribute" || Kind == "fuse";
  const int Depth = NeedsTwo ? Draw.between(1, 2) : Draw.among<int>({2, 2, 3});
  for (int Level = 0; Level < Depth; ++Level)
    Nest.Loops.push_back(
        {Draw.between(0, 2), Draw.among<int>({1, 1, 1, 1, -1, 2}), Draw.between(4, 6)});
  for (int Left = NeedsTwo ? 2 : Draw.between(1, 2); Left > 0; --Left)
    Nest.Body.push_back(
        {drawAccess(Draw, Depth), drawAccess(Draw, Depth), drawAccess(Draw, Depth)});
  drawClauses(Draw, Nest);
  return Nest;
}

std::string textOf(const Access &Use) {
  std::string Text = formatv("{0}{1}", Use.Array, Use.Subscripts.size());
  for (const Numbers &Subscript : Use.Subscripts) {
    Text += "[";
    for (const auto &[Level, Factor] : llvm::enumerate(llvm::drop_end(Subscript)))
      if (Factor != 0)
        Text += (Factor == 1 ? "" : std::to_string(Factor) + " * ") + Counters[Level] + " + ";
    Text += std::to_string(Subscript.back()) + "]";
  }
  return Text;
}

std::string textOf(const Case &Nest) {
  std::string Open;
  for (const auto &[Level, Each] : llvm::enumerate(Nest.Loops))
    Open +=
        formatv("for (int {0} = {1}; {0} {2} {3}; {0} += {4}) {{\n", Counters[Level], Each.First,
                Each.Step > 0 ? '<' : '>', Each.First + Each.Step * Each.Trips, Each.Step);
  const std::string Close = std::string(Nest.Loops.size(), '}') + "\n";
  std::string Text = "#pragma loopwright " + Nest.Clauses + "\n" + Open;
  // No statement is a reduction, so every dependence counts.
  for (const auto &[Index, Uses] : llvm::enumerate(Nest.Body))
    Text += formatv("{0}{1} = ({2} * 3u + {3} * 10u) ^ 21u;\n",
                    Nest.Kind == "fuse" && Index > 0 ? Close + Open : "", textOf(Uses[0]),
                    textOf(Uses[1]), textOf(Uses[2]));
  return Text + Close;
}

std::string programOf(const std::vector<Case> &Nests) {
  std::string Text = formatv(R"(#include <stdio.h>
#define N {0}
static unsigned a1[N], b1[N], a2[N][N], b2[N][N], a3[N][N][N], b3[N][N][N];
)",
                             2 * Centre);
  std::string Calls;
  for (const auto &[Id, Nest] : llvm::enumerate(Nests)) {
    Text += formatv("static void nest{0}(void) {{\n{1}}\n", Id, textOf(Nest));
    Calls += formatv("  run({0}, nest{0}, (unsigned *)&a{1}, (unsigned *)&b{1}, sizeof a{1});\n",
                     Id, Nest.Loops.size());
  }
  return Text + R"(
static void run(int id, void (*nest)(void), unsigned *a, unsigned *b, size_t bytes) {
  unsigned hash = 0;
  for (unsigned i = 0; i < bytes / sizeof *a; i++)
    a[i] = i * 2654435761u, b[i] = ~i * 40503u;
  nest();
  for (unsigned i = 0; i < bytes / sizeof *a; i++)
    hash = (hash * 31 + a[i]) * 31 + b[i];
  printf("nest%d %u\n", id, hash);
}
int main(void) {
)" + Calls +
         "}\n";
}

void expectExactVerdicts(unsigned Seed, int Rounds) {
  const std::vector<std::string> Kinds = {"jam",        "interchange",      "tile",
                                          "reverse",    "interchange jam",  "reverse interchange",
                                          "distribute", "skew interchange", "fuse"};
  Dice Draw(Seed);
  std::vector<Case> Nests;
  for (int Round = 0; Round < Rounds; ++Round)
    for (const std::string &Kind : Kinds)
      Nests.push_back(drawCase(Draw, Kind));
  const Rewrite Result = rewrite({programOf(Nests)});
  ASSERT_EQ(Result.Loops.size(), Nests.size()) << Result.Diagnostics;

  std::set<std::pair<std::string, bool>> Seen;
  for (std::size_t Index = 0; Index < Nests.size(); ++Index) {
    const Case &Nest = Nests[Index];
    const ReportedLoop &Verdict = Result.Loops[Index];
    SCOPED_TRACE(textOf(Nest) + summaryOf(Verdict));
    const auto Breaks = [&](const Order &After) { return breaksDependence(Nest, After); };
    const bool Illegal = Breaks(Nest.After) && (!Nest.Alternative || Breaks(Nest.Alternative));
    Seen.emplace(Nest.Kind, Illegal);
    if (Illegal || (Verdict.Status == "refused" && llvm::any_of(Nest.Excuses, Breaks)))
      EXPECT_EQ(Verdict.Code, "dependence");
    else
      EXPECT_EQ(Verdict.Status, "applied");
  }
  EXPECT_EQ(Seen.size(), 2 * Kinds.size()) << "each kind must be drawn both legal and illegal";
  EXPECT_TRUE(behavesTheSame(Result, {{Build::Family::Gcc, {"-O0"}}}));
}

TEST(Legality, VerdictsMatchTheEnumeratedDependences) { expectExactVerdicts(1, 24); }

TEST(SlowLegality, VerdictsMatchTheEnumeratedDependences) {
  for (unsigned Seed = 2; Seed < 5; ++Seed)
    expectExactVerdicts(Seed, 40);
}

} // namespace
} // namespace loopwright::test
