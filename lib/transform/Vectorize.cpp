// for (j = 0; j < n; j++) {           for (j = 0; j < n / 8 * 8; j += 8) {
//   float sum = 0;                      f32x8 sum = {0, ...};
//   for (k = 0; k < m; k++)     =>      for (k = 0; k < m; k++)
//     sum += a[k] * b[k][j];              sum += a[k] * *(const f32x8 *)&b[k][j];
//   c[j] = sum;                         *(f32x8 *)&c[j] = sum;
// }                                   }
//
// The lanes are different iterations, so each sum keeps its order. The iterations left over get one
// more vector that overlaps the last, if running one twice changes nothing; else half a vector.
#include "transform/Reorder.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Copies.h"
#include "transform/Narrow.h"
#include "transform/Widen.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

constexpr unsigned MaxVectors = 16;

/// For the access of one lane and that of a later lane: when the second would run first.
Formula reversed(const Dependences &Order, const Lanes &Plan, const std::set<Path> &Sequential,
                 const Reference &A, const Reference &B, const NodeRef &Loop) {
  const auto StatementOf = [&](const Reference &Of) {
    Path Position;
    for (NodeRef N = Loop; Position.size() < Of.Position.size() &&
                           N->child(Of.Position[Position.size()])->isStatement();) {
      N = N->child(Of.Position[Position.size()]);
      Position.push_back(Of.Position[Position.size()]);
    }
    return Position;
  };
  const Path Unit = Plan.unitOf(A.Position);
  const bool InOrder = Unit == Plan.unitOf(B.Position) && Sequential.contains(Unit);
  const Path First = StatementOf(A);
  const Path Second = StatementOf(B);
  // Within a statement, all lanes read before any writes.
  Formula When = !InOrder && (Second < First || (Second == First && A.Writes)) ? always() : never();
  for (std::size_t Level = sharedLoops(A, B); Level-- > 1;)
    if (!InOrder || A.Loops[Level].size() < Unit.size()) {
      const Poly Ahead = Order.ahead(A, Level);
      When = atLeastZero(-Ahead - 1) || (isZero(Ahead) && When);
    }
  return When;
}

/// The statements that the lanes must run in turn. Refuses if the rest cannot run in step.
std::set<Path> checkLanes(const Dependences &Order, const Target &Loop, Wide LaneCount) {
  const Lanes Plan(Loop);
  std::set<Path> Sequential;
  const auto Reversed = [&](const Reference &A, const Reference &B) {
    if (sharedLoops(A, B) == 0)
      return never();
    const Poly Ahead = Order.ahead(A, 0);
    return atLeastZero(Ahead - 1) && atLeastZero(Loop.Values.stride() * (LaneCount - 1) - Ahead) &&
           reversed(Order, Plan, Sequential, A, B, Loop.Loop);
  };
  std::size_t Deepest = 0;
  for (const Reference &Each : Order.references())
    Deepest = std::max(Deepest, Each.Loops.size());
  for (const Reference &A : Order.references())
    for (const Reference &B : Order.references()) {
      const Path Unit = Plan.unitOf(A.Position);
      const bool Small =
          A.Loops.size() < Deepest || A.Reduces != Op::None || !A.Lvalue->is(Kind::Access);
      const bool Commute = A.Reduces != Op::None && A.Reduces == B.Reduces;
      if ((Commute || (Small && Unit == Plan.unitOf(B.Position))) &&
          Order.conflict(A, B, Reversed(A, B)))
        Sequential.merge(std::set<Path>{Unit, Plan.unitOf(B.Position)});
    }
  // Sums that commute are still updated lane by lane, so that no lane's term is lost.
  Order.preserve(Reversed, "vectorising " + Loop.quotedName());
  return Sequential;
}

/// Whether running an iteration again changes nothing: it reads only what it has written itself,
/// or what nothing writes.
bool isIdempotent(const Dependences &Order, const NodeRef &Loop) {
  const auto &All = Order.references();
  const auto PlainlyAssigns = [&](const Reference &Each) {
    return nodeAt(Loop, Each.Position)->is(Kind::Assign, Op::None);
  };
  const auto IsOwn = [&](const Reference &Read) {
    return llvm::any_of(All, [&](const Reference &Write) {
      return Write.Position.size() == 3 && Write.Position[1] < Read.Position[1] &&
             PlainlyAssigns(Write) && Write.Object == Read.Object &&
             Write.Subscripts == Read.Subscripts &&
             llvm::all_of(
                 Write.Subscripts, [](const auto &Subscript) { return Subscript.has_value(); });
    });
  };
  return llvm::all_of(All, [&](const Reference &Read) {
    return Read.Position[0] == 3 &&
           (PlainlyAssigns(Read) || IsOwn(Read) || llvm::none_of(All, [&](const Reference &Write) {
              return Write.Writes && Order.conflict(Write, Read, always());
            }));
  });
}

class VectorLoop {
public:
  VectorLoop(Nest &Whole, const Target &Loop, const NodeRef &Plain,
             const std::vector<Partial> &Partials, Vectors &Types)
      : Whole(Whole), Loop(Loop), Plain(Plain), Order(Whole.dependences(Loop)),
        Request{Loop, Order, Sequential, Partials, Types},
        Info(withRole(*Loop.Loop->Loop, Piece::Remainder)) {}

  NodeRef build() {
    const unsigned Bytes = Whole.Ctx->dialect().VectorBytes;
    const int Wanted = Loop.Loop->Loop->Lanes;
    Sequential = checkLanes(Order, Loop, 2);
    const Widened Trial = widen(Request, 1, 2);
    if (Trial.Scalar)
      refuse(Reason::Shape, Trial.Scalar,
             "the lanes of " + Loop.quotedName() + " cannot run this together");
    const unsigned Most = Wanted > 0 ? Wanted : Bytes;
    const unsigned Lanes = std::min<unsigned>(Bytes / Trial.Widest, llvm::bit_floor(Most));
    const unsigned Count = Wanted > 0 ? Wanted / Lanes : 1;
    if (Count > MaxVectors || (Wanted > 0 && Wanted % Lanes != 0))
      refuse(Reason::Limit, Loop.Loop,
             "the lanes must be a multiple of " + std::to_string(Lanes) + ", and at most " +
                 std::to_string(Lanes * MaxVectors));
    Sequential = checkLanes(Order, Loop, Count * Lanes);

    Range Rest = Loop.Values;
    if (!isEmpty(inGroups(Rest, static_cast<Wide>(Count) * Lanes, Loop.Before).second,
                 Loop.Before) &&
        Sequential.empty() && Request.Partials.empty() && isIdempotent(Order, Loop.Loop))
      return overlapping(Count, Lanes);
    Nodes Loops = {take(Rest, Count, Lanes)};
    if (isEmpty(Rest, Loop.Before))
      return sequence(Loops);
    if (Count > 1)
      Loops.push_back(take(Rest, 1, Lanes));
    if (Lanes * Trial.Widest > 16)
      Loops.push_back(take(Rest, 1, Lanes / 2));
    Loops.push_back(scalar(Rest));
    return sequence(Loops);
  }

private:
  NodeRef scalar(const Range &Values) const {
    if (isEmpty(Values, Loop.Before))
      return nullptr;
    const NodeRef Rest = loopOver(Values, Plain, Info);
    return loopDepth(Rest) == 1 ? markedCold(Rest) : Rest;
  }

  /// A loop over as many whole groups as the range has left.
  NodeRef take(Range &Rest, unsigned Count, unsigned Lanes) {
    const bool First = !std::exchange(Started, true);
    const Wide Group = static_cast<Wide>(Count) * Lanes;
    // Each group size divides the one before it, so all count from the loop's start.
    const Range Groups = inGroups(Loop.Values, Group, Loop.Before).first;
    const Range Own = Groups.between(std::exchange(Rest.First, Groups.Limit), Groups.Limit);
    if (isEmpty(Own, Loop.Before))
      return nullptr;
    Widened Code = widen(Request, Count, Lanes);
    NodeRef Work = loopOver(Own, Code.Body, First ? withRole(Info, Piece::Main) : Info);
    if (Code.Before.empty())
      return Work;
    Code.Before.push_back(Work);
    llvm::append_range(Code.Before, Code.After);
    return block(std::move(Code.Before));
  }

  /// Groups of which the last starts early enough to end with the loop; smaller ones if it is
  /// short.
  NodeRef overlapping(unsigned Count, unsigned Lanes) const {
    const Range &All = Loop.Values;
    const Wide Size = static_cast<Wide>(Count) * Lanes;
    const Poly Spare = Loop.Before.simplified(All.trips() - Size);
    const auto Shorter = [&] { return Count > 1 ? overlapping(1, Lanes) : scalar(All); };
    if (Loop.Before.implies(-Spare - 1))
      return Shorter();
    const VariableRef Own = newVariable(All.Counter->Name, withConst(All.Counter->Ty, true));
    const TypeRef Ty = All.Counter->Ty->bits() > 32 ? All.Counter->Ty : intType();
    const Range Groups{newVariable(All.Counter->Name + "_group", withConst(Ty, false)), 0,
                       floorDiv(All.trips() - 1, Size) + 1, 1};
    const bool Once = All.maxTrips() == Size;
    const Poly Start =
        Once ? All.First : All.First + minOf(Groups.counter() * Size, Spare) * All.Step;
    Nodes Statements = {declare(Own, Start.as(All.Counter->Ty))};
    llvm::append_range(
        Statements,
        substitute(widen(Request, Count, Lanes).Body, {.Renames = {{All.Counter, Own}}})->Children);
    NodeRef Work = Once ? block(Statements) : loopOver(Groups, block(Statements), Info);
    // The original is the code for rows that are shorter than a vector, if it is there anyway.
    if (Count == 1 ? Whole.prefer(Spare, Loop.Before) : Loop.Before.implies(Spare))
      return Work;
    return ifThen(binary(Op::GreaterEqual, Spare.toNode(), Poly().toNode()),
                  Once ? Work : block({Work}), block({Shorter()}));
  }

  Nest &Whole;
  const Target &Loop;
  NodeRef Plain;
  Dependences Order;
  std::set<Path> Sequential;
  WidenRequest Request;
  LoopInfo Info;
  bool Started = false;
};

void collectMarked(const NodeRef &Code, Path &Position, std::vector<Path> &Found) {
  if (Code->is(Kind::Loop) && Code->Loop->Lanes)
    return Found.push_back(Position);
  for (const auto &[Index, Child] : llvm::enumerate(Code->Children)) {
    Position.push_back(Index);
    if (Child && Child->isStatement())
      collectMarked(Child, Position, Found);
    Position.pop_back();
  }
}

} // namespace

void vectorize(Nest &Whole, const Target &Loop, int Lanes) {
  const Dialect &Language = Whole.Ctx->dialect();
  if (Language.VectorBytes == 0 || Language.Cuda)
    refuse(Reason::Shape, nullptr, "the target has no vectors that the tool knows");
  if (find(Loop.Loop->body(), [](const NodeRef &N) {
        return N->Loop && N->Loop->Lanes && N->Loop->Role == Piece::Main;
      }))
    refuse(Reason::Shape, Loop.Loop,
           "a loop inside " + Loop.quotedName() + " is vectorised already");
  LoopInfo Info = *Loop.Loop->Loop;
  Info.Lanes = Lanes;
  Whole.Promotes = true;
  const auto Pivot = pivotOf(Loop, Whole.dependences(Loop));
  if (!Pivot)
    return Whole.replace(Loop.Position, withInfo(Loop.Loop, Info));
  const Poly Past = Loop.Values.distance(*Pivot, Loop.Values.counter());
  const auto Part = [&](const std::vector<Poly> &Conditions, const LoopInfo &Own) {
    return loopOver(narrowed(Loop.Values, Conditions, Loop.Before), Loop.Loop->body(), Own);
  };
  Whole.replace(Loop.Position, sequence({Part({-Past - 1}, Info),
                                         Part({Past, -Past}, withRole(Info, Piece::Border)),
                                         Part({Past - 1}, Info)}));
}

std::optional<Poly> pivotOf(const Target &Loop, const Dependences &Order) {
  const Variables Outer = Loop.Before.counters();
  const auto IsUnavailable = [&](const NodeRef &Leaf) {
    return !Outer.contains(loadedVariable(Leaf)) && !Loop.Before.Nest->conditionsToEvaluate(Leaf);
  };
  for (const Reference &Write : Order.references())
    for (const Reference &Read : Order.references()) {
      if (!Write.Writes || Read.Writes || Write.Object != Read.Object ||
          sharedLoops(Write, Read) == 0)
        continue;
      for (const auto &[Moving, Fixed] : llvm::zip(Write.Subscripts, Read.Subscripts))
        if (Moving && Fixed && !Fixed->anyLeaf(IsUnavailable) &&
            !(*Moving - Loop.Values.counter()).anyLeaf(IsUnavailable) &&
            Order.conflict(Write, Read, atLeastZero(Order.ahead(Write, 0) - 1)))
          return *Fixed - *Moving + Loop.Values.counter();
    }
  return std::nullopt;
}

void finishVectors(Nest &Whole) {
  std::vector<Path> Marked;
  Path Root;
  collectMarked(Whole.tree(), Root, Marked);
  Vectors Types(Whole.Ctx->Around);
  std::optional<Refusal> Failure;
  std::size_t Deepest = 0;
  std::size_t DeepestFailure = 0;
  for (const Path &Position : llvm::reverse(Marked)) {
    const NodeRef Loop = Whole.at(Position);
    const std::size_t Depth = Loop->Loop->Role == Piece::Main ? 1 + loopDepth(Loop) : 0;
    const Premises Before = Whole.Facts;
    try {
      Whole.replace(Position, withBody(Loop, preparedForLanes(Whole.target(Position), Whole)));
      std::vector<Partial> Partials;
      Whole.replace(Position,
                    withBody(Loop, withPartials(Whole.target(Position), Whole, Partials)));
      const Target Prepared = Whole.target(Position);
      Whole.replace(Position, VectorLoop(Whole, Prepared, Loop->body(), Partials, Types).build());

      Deepest = std::max(Deepest, Depth);
    } catch (const Refusal &Why) {
      Whole.Facts = Before;
      Whole.replace(Position, withInfo(Loop, withRole(*Loop->Loop, Loop->Loop->Role)));
      if (Depth >= DeepestFailure)
        Failure = Why;
      DeepestFailure = std::max(DeepestFailure, Depth);
    }
  }
  // Loops of the same name that only start or finish the work may stay as they are.
  if (Failure && DeepestFailure > Deepest)
    throw Refusal(*Failure);
  Whole.Prologue = Types.typedefsFor(Whole.tree());
  if (Whole.Prologue.empty())
    return;
  const Dialect &Language = Whole.Ctx->dialect();
  Whole.Requires = "(__GNUC__ >= 9 || defined(__clang__)) && defined(" + Language.VectorMacro + ")";
  // On 32-bit targets, scalars may have more precision than lanes, and lanes may lack subnormals.
  if (Language.VectorMacro == "__ARM_NEON")
    Whole.Requires += " && defined(__aarch64__)";
  else
    Whole.Requires += " && defined(__SSE2_MATH__)";
}

} // namespace loopwright::transform
