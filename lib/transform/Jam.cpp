// for (i = 0; i < n; i++) {         for (i = 0; i < n / 2 * 2; i += 2) {
//   float s = 0;                      float s0 = 0; float s1 = 0;
//   for (j = 0; j < m; j++)    =>     for (j = 0; j < m; j++) { s0 += a[i][j]; s1 += a[i + 1][j]; }
//     s += a[i][j];                   y[i] = s0; y[i + 1] = s1;
//   y[i] = s;                       }
// }                                 ...and the iterations left over.
//
// Between two fused loops the copies run one after the other. Where an inner range differs between
// the copies, their common part is fused, and each copy runs its corners with the statements next
// to them. An inner loop that can end early is not fused.
#include "transform/Reorder.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Narrow.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

constexpr unsigned BodyIndex = 3;

bool holdsLoop(const NodeRef &Code) {
  return find(Code, [](const NodeRef &N) { return N->is(Kind::Loop) && headerOf(N); }) != nullptr;
}

std::string numbered(const std::string &Name, std::size_t Copy) {
  return Name + (llvm::isDigit(Name.back()) ? "_" : "") + std::to_string(Copy);
}

/// A variable that carries over between iterations, and is set before the inner loops, gets a
/// constant for the rest of the iteration.
NodeRef withSnapshots(const NodeRef &Body) {
  Nodes Statements = Body->Children;
  const Variables Own = footprintOf(Body).Declared;
  for (const VariableRef &Var : reassignedIn(Body)) {
    const auto Inner = llvm::find_if(Statements, holdsLoop);
    const NodeRef Rest = block({Inner, Statements.end()});
    if (Own.contains(Var) || Var->Escapes || !Var->Ty->isScalar() || !mentions(Rest, Var) ||
        obstacleToValue(Rest, Var))
      continue;
    const VariableRef Seen = newVariable(Var->Name, withConst(Var->Ty, true));
    Statements.erase(Inner, Statements.end());
    Statements.push_back(declare(Seen, read(Var)));
    llvm::append_range(Statements, substitute(Rest, {.Values = {{Var, read(Seen)}}})->Children);
  }
  return block(std::move(Statements));
}

/// Which statements the copies share. Positions start at the jammed loop.
class Plan {
public:
  Plan(const Target &Loop, bool SharesTests) : SharesTests(SharesTests) {
    Varying.insert(Loop.Values.Counter);
    Open.insert({BodyIndex});
    Walker(Loop.Before, [&](const NodeRef &N, Walker &Walk) {
      const Path &Position = Walk.Position;
      if (!Position.empty() && Open.contains({Position.begin(), Position.end() - 1}))
        classify(N, Position, Walk.Here);
      return N->isStatement() ? Walk.descend(N) : N;
    }).visit(Loop.Loop);
  }

  bool varies(const NodeRef &Code) const {
    return llvm::any_of(Varying, [&](const VariableRef &Var) { return mentions(Code, Var); });
  }
  bool varies(const Poly &P) const {
    return P.anyLeaf([&](const NodeRef &Leaf) { return varies(Leaf); });
  }

  /// For an access of one copy and an access of a later one: when the second would run first.
  Formula reversed(const Dependences &Order, const Reference &A, const Reference &B,
                   std::size_t Depth, std::size_t Level) const {
    const Path OfA(A.Position.begin(), A.Position.begin() + static_cast<std::ptrdiff_t>(Depth) + 1);
    const Path OfB(B.Position.begin(), B.Position.begin() + static_cast<std::ptrdiff_t>(Depth) + 1);
    if (OfA == OfB && Fused.contains(OfA)) {
      if (Open.contains(OfA))
        return reversed(Order, A, B, Depth + 1, Level);
      // A header or condition that is shared reads nothing that the nest writes.
      const auto ArmOf = [&](const Reference &Of) {
        return Path(Of.Position.begin(),
                    Of.Position.begin() + static_cast<std::ptrdiff_t>(Depth) + 2);
      };
      if (ArmOf(A) != ArmOf(B) || !Open.contains(ArmOf(A)))
        return never();
      if (!Ranges.contains(OfA))
        return reversed(Order, A, B, Depth + 2, Level);
      const Poly Ahead = Order.ahead(A, Level);
      return atLeastZero(-Ahead - 1) ||
             (isZero(Ahead) && reversed(Order, A, B, Depth + 2, Level + 1));
    }
    const std::size_t First = segmentOf(OfA);
    const std::size_t Second = segmentOf(OfB);
    if (Second >= First)
      return never();
    if (First == Second + 1 && Ranges.contains(OfA) && A.Loops.size() > Level) {
      const Range &Inner = Ranges.at(OfA);
      return atLeastZero(Inner.distance(Order.second(Inner.First), Inner.counter()));
    }
    if (First == Second + 1 && Ranges.contains(OfB) && B.Loops.size() > Level &&
        !varies(Ranges.at(OfB).First)) {
      const Range &Inner = Ranges.at(OfB);
      return atLeastZero(Inner.distance(Order.second(Inner.counter()), Inner.Limit) - 1);
    }
    return always();
  }

  /// Locals that each copy has its own of, and the counter.
  Variables Varying;
  std::set<Path> Fused;
  std::map<Path, Range> Ranges;

private:
  /// Even for a run of copied statements, odd for a fused one.
  std::size_t segmentOf(Path Statement) const {
    std::size_t Segment = Fused.contains(Statement) ? 1 : 0;
    while (Statement.back()-- > 0)
      Segment += Fused.contains(Statement) ? 2 : 0;
    return Segment;
  }

  bool isShared(const NodeRef &Expression, const Site &At) const {
    return Expression && !varies(Expression) && At.Nest->isSteady(Expression, At.counters());
  }

  std::optional<Range> fusableRange(const NodeRef &Loop, const Site &At) const {
    auto Values = rangeOf(Loop, At);
    const auto Form = Values ? headerOf(Loop) : std::nullopt;
    const Footprint Body = footprintOf(Loop->body());
    if (!Form || !Form->DeclaresCounter || !Form->OtherInits.empty() ||
        !Form->OtherIncrements.empty() || Body.Break || Body.Continue)
      return std::nullopt;
    // An earlier copy's corner ends where the later copies start, before their locals exist.
    const bool StartsAtLocal = llvm::any_of(llvm::drop_begin(Varying), [&](const VariableRef &Var) {
      return Values->First.dependsOn(Var);
    });
    return StartsAtLocal || (Values->stride() > 1 && varies(Values->First)) ? std::nullopt : Values;
  }

  void classify(const NodeRef &N, const Path &Position, const Site &At) {
    const auto Fuse = [&](std::initializer_list<unsigned> Arms) {
      Fused.insert(Position);
      for (const unsigned Arm : Arms) {
        Path Inside = Position;
        Inside.push_back(Arm);
        Open.insert(Inside);
      }
    };
    if (N->is(Kind::Declare)) {
      if (!isShared(N->child(0), At) || At.Nest->Reassigned.contains(N->Var) ||
          (N->Var->Escapes && !N->Var->Reference))
        Varying.insert(N->Var);
    } else if (N->is(Kind::Loop)) {
      if (const auto Values = fusableRange(N, At)) {
        Ranges.emplace(Position, *Values);
        Fuse({BodyIndex});
      }
    } else if (N->is(Kind::If)) {
      if (isShared(N->condition(), At) && (SharesTests || holdsLoop(N)))
        Fuse({1, 2});
    } else if (N->is(Kind::Block) && holdsLoop(N)) {
      Fuse({});
      Open.insert(Position);
    }
  }

  bool SharesTests;
  /// The blocks whose statements the copies run in step.
  std::set<Path> Open;
};

class Copier {
public:
  explicit Copier(const Plan &Shared) : Shared(Shared) {}

  NodeRef inStep(const NodeRef &Block, Path Position, std::vector<Substitution> Copies,
                 const Site &At) const {
    Nodes Statements;
    std::vector<Nodes> Segment(Copies.size());
    const auto Flush = [&] {
      for (Nodes &Own : Segment)
        llvm::append_range(Statements, std::exchange(Own, {}));
    };
    Position.push_back(0);
    for (const NodeRef &N : Block->Children) {
      if (Shared.Ranges.contains(Position)) {
        const FusedLoop Parts = fuseLoop(N, Position, Copies, At);
        for (std::size_t Copy = 0; Copy < Copies.size(); ++Copy)
          Segment[Copy].push_back(Parts.Before[Copy]);
        Flush();
        Statements.push_back(Parts.Common);
        for (std::size_t Copy = 0; Copy < Copies.size(); ++Copy)
          Segment[Copy].push_back(Parts.After[Copy]);
      } else if (Shared.Fused.contains(Position)) {
        Flush();
        Statements.push_back(fuseBlocks(N, Position, Copies, At));
      } else if (N->is(Kind::Trivia) ||
                 (N->is(Kind::Declare) && !Shared.Varying.contains(N->Var))) {
        Segment.front().push_back(N);
      } else {
        for (auto [Copy, With] : llvm::enumerate(Copies)) {
          if (N->is(Kind::Declare))
            With.Renames[N->Var] = cloneVariable(*N->Var, numbered(N->Var->Name, Copy));
          Segment[Copy].push_back(substitute(N, With));
        }
      }
      ++Position.back();
    }
    Flush();
    return block(std::move(Statements));
  }

private:
  struct FusedLoop {
    Nodes Before;
    NodeRef Common;
    Nodes After;
  };

  NodeRef fuseBlocks(const NodeRef &N, Path Position, const std::vector<Substitution> &Copies,
                     const Site &At) const {
    if (N->is(Kind::Block))
      return inStep(N, Position, Copies, At);
    Nodes Children = N->Children;
    Position.push_back(0);
    for (NodeRef &Arm : llvm::drop_begin(Children)) {
      ++Position.back();
      Arm = Arm ? inStep(Arm, Position, Copies, At) : nullptr;
    }
    return withChildren(N, std::move(Children));
  }

  FusedLoop fuseLoop(const NodeRef &Loop, Path Position, const std::vector<Substitution> &Copies,
                     const Site &At) const {
    const Range &Written = Shared.Ranges.at(Position);
    std::vector<Range> Own;
    for (const Substitution &With : Copies) {
      const auto In = [&](const Poly &P) {
        return valueOf(substitute(P.toNode(), With), At, Names::Keep).Is;
      };
      Own.push_back(Written.between(In(Written.First), In(Written.Limit)));
    }
    Range Common = Own.front();
    for (const Range &Each : Own)
      Common = Common.between(At.simplified(Common.later(Common.First, Each.First)),
                              At.simplified(Common.earlier(Common.Limit, Each.Limit)));
    LoopInfo Info = *Loop->Loop;
    Info.Independent = false;
    Position.push_back(BodyIndex);
    const NodeRef Body = inStep(Loop->body(), Position, Copies, inside(Loop, Common, At));
    const bool SameHeader = !Shared.varies(Loop->init()) && !Shared.varies(Loop->condition());
    FusedLoop Parts{
        {}, SameHeader ? withInfo(withBody(Loop, Body), Info) : loopOver(Common, Body, Info), {}};
    for (const auto &[Each, With] : llvm::zip(Own, Copies)) {
      const auto Corner = [&](const Poly &From, const Poly &To, bool Exists) -> NodeRef {
        const Range Part = Each.between(From, At.simplified(To));
        if (!Exists || isEmpty(Part, At))
          return nullptr;
        const NodeRef Work = substitute(Loop->body(), With);
        return loopOver(Part, Work, withRole(Info, Piece::Remainder));
      };
      Parts.Before.push_back(
          Corner(Each.First, Each.earlier(Common.First, Each.Limit), Each.First != Common.First));
      Parts.After.push_back(
          Corner(Each.aligned(At.simplified(Each.later(Common.First, Common.Limit))), Each.Limit,
                 Each.Limit != Common.Limit));
    }
    return Parts;
  }

  const Plan &Shared;
};

Plan legalPlan(Nest &Whole, const Target &Loop, unsigned Factor) {
  const Dependences Order = Whole.dependences(Loop);
  const auto Check = [&](const Plan &Shared) {
    if (Shared.Ranges.empty())
      refuse(Reason::Shape, Loop.Loop,
             Loop.quotedName() + " has no inner loop to fuse: one that is counted, cannot end "
                                 "early, and is not under a test that differs between iterations");
    Order.preserve(
        [&](const Reference &A, const Reference &B) {
          if (A.Loops.empty() || B.Loops.empty())
            return never();
          const Poly Ahead = Order.ahead(A, 0);
          return atLeastZero(Ahead - 1) &&
                 atLeastZero(Loop.Values.stride() * (Factor - 1) - Ahead) &&
                 Shared.reversed(Order, A, B, 1, 1);
        },
        "jamming " + Loop.quotedName() + " by " + std::to_string(Factor),
        "'skew', or a factor no larger than the first distance, may make it legal");
    return Shared;
  };
  const Plan Finer(Loop, true);
  const Plan Coarser(Loop, false);
  const Premises Before = Whole.Facts;
  try {
    if (Finer.Fused != Coarser.Fused)
      return Check(Finer);
  } catch (const Refusal &) {
    Whole.Facts = Before;
  }
  return Check(Coarser);
}

} // namespace

void jam(Nest &Whole, const Target &Given, unsigned Factor) {
  if (Given.Loop->Loop->Lanes)
    refuse(Reason::Shape, Given.Loop,
           Given.quotedName() + " is vectorised; give 'vectorize' more lanes instead");
  if (!headerOf(Given.Loop)->DeclaresCounter)
    refuse(Reason::InMacro, Given.Loop, "the counter is named in a way that cannot be rewritten");
  Whole.replace(Given.Position, withBody(Given.Loop, withSnapshots(Given.Loop->body())));
  const Target Loop = Whole.target(Given.Position);
  const VariableRef &Counter = Loop.Values.Counter;
  const Plan Shared = legalPlan(Whole, Loop, Factor);

  const bool NeedsObject = obstacleToValue(Loop.Loop->body(), Counter) != nullptr;
  std::vector<Substitution> Copies(Factor);
  Nodes Statements;
  for (unsigned Copy = 1; Copy < Factor; ++Copy) {
    const NodeRef Value = counterPlus(Counter, Loop.Values.Step * Copy);
    if (!NeedsObject) {
      Copies[Copy].Values[Counter] = Value;
      continue;
    }
    Copies[Copy].Renames[Counter] = newVariable(numbered(Counter->Name, Copy), Counter->Ty);
    Statements.push_back(declare(Copies[Copy].Renames[Counter], Value));
  }
  auto [Groups, Rest] = inGroups(Loop.Values, Factor, Loop.Before);
  const bool RestFirst = Whole.Ctx->Given.RemainderFirst && !isEmpty(Rest, Loop.Before);
  if (RestFirst) {
    const Poly Start = Groups.First + Loop.Before.simplified(Loop.Values.exit()) - Groups.Limit;
    Rest = Rest.between(Groups.First, Start);
    Groups = Groups.between(Start, Loop.Values.Limit);
  }
  llvm::append_range(Statements, Copier(Shared)
                                     .inStep(Loop.Loop->body(), {BodyIndex}, Copies,
                                             inside(Loop.Loop, Groups, Loop.Before))
                                     ->Children);
  const LoopInfo &Info = *Loop.Loop->Loop;
  Whole.Promotes = true;
  Nodes Loops = {loopOver(Groups, block(Statements), Info)};
  if (!isEmpty(Rest, Loop.Before))
    Loops.insert(RestFirst ? Loops.begin() : Loops.end(),
                 loopOver(Rest, Given.Loop->body(), withRole(Info, Piece::Remainder)));
  Whole.replace(Loop.Position, sequence(std::move(Loops)));
}

} // namespace loopwright::transform
