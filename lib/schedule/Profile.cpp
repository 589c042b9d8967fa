#include "schedule/Profile.h"

#include "ir/Operator.h"
#include "ir/Walk.h"
#include "transform/Reorder.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace loopwright::schedule {

using namespace ir;
using namespace analysis;

namespace {

constexpr double AddLatency = 3;
constexpr double DivideSlots = 12;
constexpr double DivideLatency = 12;
constexpr double LibraryCallCycles = 20;
constexpr Wide FewTrips = 8;

bool isFew(const Range &Loop) {
  const auto Trips = withValues(Loop.trips()).constant();
  return Trips && *Trips <= FewTrips;
}

bool isWithin(const Path &Inner, const Path &Outer) {
  return Inner.size() >= Outer.size() && std::equal(Outer.begin(), Outer.end(), Inner.begin());
}

/// A reference in the loop that is deepest, counting long loops first, and then busiest.
const Reference *hottest(const Dependences &All) {
  const auto Weight = [&](const Reference &Each) {
    const auto Busy = llvm::count_if(
        All.references(), [&](const Reference &Other) { return Other.Loops == Each.Loops; });
    return std::tuple(llvm::count_if(Each.At.Loops, std::not_fn(isFew)), Each.Loops.size(), Busy);
  };
  const Reference *Best = nullptr;
  for (const Reference &Each : All.references())
    if (!Each.Loops.empty() && Each.Lvalue->is(Kind::Access) &&
        (!Best || Weight(Each) > Weight(*Best)))
      Best = &Each;
  return Best;
}

/// The change of P for one step of a loop, away from the borders.
double slopeOf(Poly P, const std::vector<Range> &Loops, std::size_t Level) {
  for (const Range &Inner : llvm::reverse(llvm::drop_begin(Loops, Level + 1)))
    if (!Inner.runs().dependsOn(Loops[Level].Counter) &&
        Inner.First.dependsOn(Loops[Level].Counter))
      P = P.with(Inner.Counter, Inner.First);
  const Range &Loop = Loops[Level];
  const auto At = [&](double Counter) {
    return estimate(P, [&](const NodeRef &Leaf) {
      if (loadedVariable(Leaf) == Loop.Counter)
        return Counter;
      if (mentions(Leaf, Loop.Counter))
        return 7 * Counter;
      const auto Same = [&](const NodeRef &Other) { return sameMeaning(Leaf, Other); };
      return Loop.Limit.anyLeaf(Same) || Loop.First.anyLeaf(Same) ? 1000.0 : 7.0;
    });
  };
  return At(500 + static_cast<double>(Loop.Step)) - At(500);
}

Motion motionOf(const Reference &Each, std::size_t Level) {
  Motion Result = Motion::Stays;
  for (const std::optional<Poly> &Subscript : Each.Subscripts) {
    const auto IsData = [&](const NodeRef &Leaf) {
      return !Each.At.Nest->isInvariant(Leaf) &&
             !Each.At.counters().contains(loadedVariable(Leaf)) &&
             llvm::any_of(footprintOf(Leaf).Read, [&](const VariableRef &Var) {
               return Each.At.Nest->Declared.contains(Var) && !Each.At.counters().contains(Var);
             });
    };
    if (!Subscript || Subscript->anyLeaf(IsData) || Result != Motion::Stays)
      return Motion::Strided;
    if (const double Slope = std::abs(slopeOf(*Subscript, Each.At.Loops, Level)); Slope != 0)
      Result = Slope == 1 ? Motion::Contiguous : Motion::Strided;
  }
  return Result;
}

/// Counts the work on data, and leaves out that on indices.
void addWork(const NodeRef &N, const Variables &Data, Profile &Hot) {
  if (!N || N->is(Kind::Access))
    return;
  const auto IsData = [&](const NodeRef &Part) {
    return Part->is(Kind::Access) || (Part->Var && Data.contains(Part->Var));
  };
  if (N->Ty && !find(N, IsData))
    return;
  const bool Computes = (N->is(Kind::Binary) || N->is(Kind::Assign)) && N->Operator != Op::None;
  if (Computes)
    Hot.Operations += N->Operator == Op::Div || N->Operator == Op::Rem ? DivideSlots : 1;
  if (Computes && !isComparison(N->Operator) && !isLogical(N->Operator) && N->Ty->isArithmetic())
    Hot.LaneSize = std::max(Hot.LaneSize, (N->ComputeTy ? N->ComputeTy : N->Ty)->Size);
  if (N->is(Kind::Call) && (N->Callee->Summary || N->Callee->Math == "abs"))
    Hot.Operations += 2;
  else if (N->is(Kind::Call) && N->Callee->Math == "sqrt" && !N->Callee->Does.any())
    Hot.Operations += DivideSlots;
  else if (N->is(Kind::Call))
    Hot.CallCycles += LibraryCallCycles;
  for (const NodeRef &Child : N->Children)
    addWork(Child, Data, Hot);
}

Variables dataIn(const NodeRef &Body) {
  Variables Data = reassignedIn(Body);
  forEach(Body, [&](const NodeRef &N) {
    if (N->is(Kind::Declare) &&
        (N->Var->Ty->is(TypeKind::Floating) || find(N->child(0), [&](const NodeRef &Part) {
           return Part->is(Kind::Access) || (Part->Var && Data.contains(Part->Var));
         })))
      Data.insert(N->Var);
  });
  return Data;
}

/// Otherwise the two meet in a few iterations, and do not form a chain.
bool isFixedDistance(const Reference &Write, const Reference &Read) {
  return llvm::all_of(llvm::zip(Write.Subscripts, Read.Subscripts), [](const auto &Pair) {
    const auto &[First, Second] = Pair;
    return First && Second && (*First - *Second).constant();
  });
}

void addRecurrences(const Dependences &Innermost, Profile &Hot) {
  const auto &All = Innermost.references();
  for (const Reference &Write : All) {
    const bool Carried =
        Write.Writes && llvm::any_of(All, [&](const Reference &Read) {
          return (!Read.Writes || Read.Reduces != Op::None) && isFixedDistance(Write, Read) &&
                 sharedLoops(Write, Read) > 0 &&
                 Innermost.conflict(Write, Read, atLeastZero(Innermost.ahead(Write, 0) - 1));
        });
    if (!Carried)
      continue;
    ++Hot.Accumulators;
    // Integer chains are short, and the processor already overlaps what surrounds them.
    if (Write.Reduces == Op::None && Write.Lvalue->Ty->isIntegral())
      Hot.Latency = std::max(Hot.Latency, 1.0);
    else if (Write.Reduces == Op::None)
      Hot.Latency =
          std::max(Hot.Latency,
                   std::min(AddLatency * Hot.Operations,
                            4 * AddLatency + (Hot.Operations > DivideSlots ? DivideLatency : 0)));
    else if (!Write.Lvalue->Ty->isIntegral())
      Hot.Latency = std::max(Hot.Latency, AddLatency);
  }
}

/// Whether a test in the loop, on the way to the hot body or in it, depends on the counter.
bool isTested(const transform::Target &Loop, const Path &Hot) {
  bool Found = false;
  const Path Below(Hot.begin() + static_cast<std::ptrdiff_t>(Loop.Position.size()), Hot.end());
  const auto Visit = [&](const NodeRef &N, Walker &Walk) -> NodeRef {
    const bool Header =
        !Walk.Position.empty() && Walk.Position.back() == 1 &&
        nodeAt(Loop.Loop, llvm::ArrayRef(Walk.Position).drop_back())->is(Kind::Loop);
    if (Found || Header || (N->is(Kind::Loop) && !isWithin(Below, Walk.Position)))
      return N;
    const auto Test =
        N->is(Kind::Binary) && isComparison(N->Operator) ? relationOf(N, Walk.Here) : std::nullopt;
    const bool Chooses = (N->is(Kind::Call) || N->Operator == Op::Rem) && N->Ty->isIntegral();
    const Poly Value = Test ? Test->Difference.Is : Chooses ? valueOf(N, Walk.Here).Is : Poly();
    const auto IsData = [](const NodeRef &Leaf) {
      return isUnknown(Leaf) ||
             find(Leaf, [](const NodeRef &Part) { return Part->is(Kind::Access); });
    };
    const bool Piecewise = Test || !Value.coefficientOf(Loop.Values.Counter);
    Found = Piecewise && !Value.anyLeaf(IsData) &&
            llvm::any_of(Walk.Here.Loops, [&](const Range &Inner) {
              return Value.dependsOn(Inner.Counter) &&
                     (Inner.Counter == Loop.Values.Counter || Inner.dependsOn(Loop.Values.Counter));
            });
    return Walk.descend(N);
  };
  Walker(Loop.Before, Visit).visit(Loop.Loop);
  return Found;
}

Level levelOf(transform::Nest &Whole, const Reference &Hot, std::size_t Index) {
  Level Own{Whole.target(Hot.Loops[Index]), ""};
  Own.Name = transform::counterName(Own.Loop.Loop);
  const VariableRef &Counter = Own.Loop.Values.Counter;
  const Path Below(Hot.Loops.back().begin() + static_cast<std::ptrdiff_t>(Own.Loop.Position.size()),
                   Hot.Loops.back().end());
  const Dependences Order = Whole.dependences(Own.Loop);
  const auto Pivot = Below.empty() ? transform::pivotOf(Own.Loop, Order) : std::nullopt;
  const Poly Value = Own.Loop.Values.counter();
  const Formula Apart =
      Pivot ? !isZero(Value - *Pivot) && !isZero(Order.second(Value) - *Pivot) : always();
  for (const Reference &A : Order.references())
    for (const Reference &B : Order.references())
      if (Own.Parallel && sharedLoops(A, B) > 0 &&
          (isWithin(A.Position, Below) || isWithin(B.Position, Below)))
        Own.Parallel = !Order.conflict(A, B, atLeastZero(Order.ahead(A, 0) - 1) && Apart);
  Own.Serial = llvm::any_of(Order.references(), [](const Reference &Each) {
    return Each.Writes && !Each.Lvalue->is(Kind::Access);
  });
  Own.Short = isFew(Own.Loop.Values);
  Own.Tested = Pivot || isTested(Own.Loop, Hot.Loops.back());
  for (std::size_t Inner = Index + 1; Inner < Hot.Loops.size(); ++Inner) {
    const Range &Values = Hot.At.Loops[Inner];
    const auto Shift = Values.First.coefficientOf(Counter);
    if (Values.runs().dependsOn(Counter) || !Shift || !Shift->constant())
      Own.Triangular = true;
    else if (*Shift != 0)
      Own.Dragged.emplace_back(transform::counterName(Whole.at(Hot.Loops[Inner])),
                               *Shift->constant());
  }
  Own.Forks = llvm::count_if(Own.Loop.Loop->body()->Children,
                             [](const NodeRef &N) { return transform::loopDepth(N) > 1; }) > 1;
  return Own;
}

} // namespace

std::optional<Profile> profileOf(transform::Nest &Whole) {
  const Dependences All(Whole.tree(), Whole.entry(), false);
  const Reference *Hot = hottest(All);
  if (!Hot || transform::loopDepth(Whole.at(Hot->Loops.back())) >
                  1 + (find(Whole.at(Hot->Loops.back())->body(),
                            [](const NodeRef &N) { return N->is(Kind::Macro); })
                           ? 1U
                           : 0U))
    return std::nullopt;
  Profile Result;
  for (std::size_t Index = 0; Index < Hot->Loops.size(); ++Index)
    Result.Levels.push_back(levelOf(Whole, *Hot, Index));

  std::vector<const Reference *> Distinct;
  for (const Reference &Each : All.references()) {
    if (Each.Loops != Hot->Loops || !Each.Lvalue->is(Kind::Access))
      continue;
    const auto Same = llvm::find_if(Distinct, [&](const Reference *Known) {
      return Known->Object == Each.Object && Known->Subscripts == Each.Subscripts;
    });
    if (Same != Distinct.end()) {
      Result.Streams[Same - Distinct.begin()].Writes |= Each.Writes;
      Result.Streams[Same - Distinct.begin()].Sometimes |= Each.Writes && !Each.At.Exact;
      continue;
    }
    Distinct.push_back(&Each);
    const Array &Memory = *Each.Lvalue->Accessed;
    Stream Own{Memory.Name, Each.Writes, !Memory.Written && Each.At.isUnconditional(),
               Each.Writes && !Each.At.Exact, Each.Lvalue->Ty->Size};
    for (std::size_t Index = 0; Index < Hot->Loops.size(); ++Index)
      Own.Moves.push_back(motionOf(Each, Index));
    Result.LaneSize =
        std::max(Result.LaneSize, Each.Lvalue->Ty->isArithmetic() ? Own.ElementSize : 1);
    Result.Streams.push_back(std::move(Own));
  }
  for (std::size_t Inner = 0; Inner < Result.Levels.size(); ++Inner)
    for (std::size_t Outer = 0; Outer < Inner; ++Outer)
      Result.Levels[Inner].Short |= llvm::any_of(Result.Streams, [&](const Stream &Each) {
        return Each.Moves[Inner] == Motion::Contiguous && Each.Moves[Outer] == Motion::Contiguous &&
               !Each.Writes;
      });

  const transform::Target &Innermost = Result.Levels.back().Loop;
  addWork(Innermost.Loop->body(), dataIn(Innermost.Loop->body()), Result);
  addRecurrences(Whole.dependences(Innermost), Result);
  return Result;
}

} // namespace loopwright::schedule
