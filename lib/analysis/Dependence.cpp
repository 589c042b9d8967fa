#include "analysis/Dependence.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

constexpr std::size_t MaxWrites = 1024;
/// A guard must let loops of this many trips through, or it guards nothing worth having.
constexpr Wide OrdinaryTrips = 64;

bool isTangled(const Reference &Of) {
  return Of.Lvalue->is(Kind::Access) && !Of.Lvalue->Accessed->Tangled.empty();
}

bool mayMeet(const Reference &A, const Reference &B) {
  return (A.Writes || B.Writes) && (A.Object == B.Object || (isTangled(A) && isTangled(B)));
}

/// The row length of a flat array whose pitch is a constant, as in `a[i * 8 + j]`.
Wide ordinaryTripsFor(const Reference &Of) {
  Wide Trips = OrdinaryTrips;
  for (const std::optional<Poly> &Subscript : Of.Subscripts)
    for (const Poly Index = Subscript.value_or(0); const auto &[Factors, By] : Index.terms())
      if (!Factors.empty() && (By > 1 || By < -1))
        Trips = std::min(Trips, By < 0 ? -By : By);
  return Trips;
}

} // namespace

std::optional<Reduction> reductionOf(const NodeRef &Statement) {
  const NodeRef Top = Statement->is(Kind::Evaluate) ? bare(Statement->child(0)) : nullptr;
  if (!Top || !(Top->is(Kind::Assign) || Top->is(Kind::Step)) || !Top->Ty->isArithmetic() ||
      Top->Ty->is(TypeKind::Bool))
    return std::nullopt;
  Reduction Found{Top->child(0), Top->Operator, Top->is(Kind::Step) ? literal(1) : Top->child(1)};
  TypeRef Computed = Top->ComputeTy ? Top->ComputeTy : Top->Ty;
  if (const NodeRef Sum = bareValue(Found.Operand);
      Top->is(Kind::Assign, Op::None) && Sum->is(Kind::Binary))
    for (const std::size_t Side : {0U, 1U}) {
      const NodeRef Own = bareValue(Sum->child(Side));
      if (!Found.Reloaded && Own->is(Kind::Load) && sameMeaning(Own->child(0), Top->child(0)) &&
          (Side == 0 || Sum->Operator != Op::Sub) && isPure(Top->child(0))) {
        Found = {Top->child(0), Sum->Operator, Sum->child(1 - Side), Own->child(0)};
        Computed = Sum->Ty;
      }
    }
  const bool Commutes = llvm::is_contained(
      {Op::Add, Op::Sub, Op::Mul, Op::BitAnd, Op::BitOr, Op::BitXor}, Found.Operator);
  return Commutes && Computed->Kind == Top->Ty->Kind ? std::optional(Found) : std::nullopt;
}

std::size_t sharedLoops(const Reference &A, const Reference &B) {
  return std::ranges::mismatch(A.Loops, B.Loops).in1 - A.Loops.begin();
}

Dependences::Dependences(const NodeRef &Code, const Site &Before, bool Reassociate)
    : Outside(Before), Reassociate(Reassociate) {
  const Variables Private = footprintOf(Code).Declared;
  const Variables Changed = reassignedIn(Code);
  std::optional<Reduction> Reducing;
  std::vector<std::pair<Path, std::size_t>> Open;
  const auto Record = [&](const NodeRef &Lvalue, bool Writes, const Walker &Walk) {
    Reference Added{accessIn(Lvalue)};
    if (const VariableRef Var = namedVariable(Lvalue); !Added.Lvalue) {
      if (!Var || Private.contains(Var) || !Changed.contains(Var))
        return;
      Added = {Lvalue, Var.get()};
    } else {
      const VariableRef Local = localOf(Added.Lvalue);
      if (Local && Private.contains(Local))
        return;
      Added.Object = Local ? static_cast<const void *>(Local.get()) : Added.Lvalue->Accessed.get();
      for (const NodeRef &Subscript : subscriptsOf(Added.Lvalue))
        Added.Subscripts.push_back(Subscript ? std::optional(valueOf(Subscript, Walk.Here).Is)
                                             : std::nullopt);
    }
    Added.Writes = Writes;
    if (Reducing && ((Writes && Lvalue == Reducing->Accumulator) || Lvalue == Reducing->Reloaded))
      Added.Reduces = Reducing->Operator == Op::Sub ? Op::Add : Reducing->Operator;
    Added.Position = Walk.Position;
    Added.At = Walk.Here;
    // A loop is around the place if the site has gained a range since the loop began.
    for (const auto &[Index, Loop] : llvm::enumerate(Open))
      if ((Index + 1 < Open.size() ? Open[Index + 1].second : Walk.Here.Loops.size()) > Loop.second)
        Added.Loops.push_back(Loop.first);
    All.push_back(std::move(Added));
  };
  Walker(Before, [&](const NodeRef &N, Walker &Walk) {
    if (N->isStatement())
      Reducing = reductionOf(N);
    if (N->is(Kind::Load) || N->is(Kind::Assign) || N->is(Kind::Step))
      Record(N->child(0), !N->is(Kind::Load), Walk);
    if (N->is(Kind::Loop))
      Open.emplace_back(Walk.Position, Walk.Here.Loops.size());
    NodeRef Result = Walk.descend(N);
    if (N->is(Kind::Loop))
      Open.pop_back();
    return Result;
  }).visit(Code);
  if (llvm::count_if(All, [](const Reference &Each) { return Each.Writes; }) >
      static_cast<std::ptrdiff_t>(MaxWrites))
    refuse(Reason::Limit, Code, "the nest has more than " + std::to_string(MaxWrites) + " stores");
}

Poly Dependences::second(const Poly &P) const {
  const Variables Shared = Outside.counters();
  return P.mapLeaves([&](const NodeRef &Leaf) {
    if ((Leaf->is(Kind::Load) && Shared.contains(loadedVariable(Leaf))) ||
        Outside.Nest->isInvariant(Leaf))
      return Poly::leaf(Leaf);
    NodeRef &Other = Seconds[Leaf];
    if (!Other)
      Other = make({.Ty = Leaf->Ty, .Children = {Leaf}, .Text = "unknown"});
    return Poly::leaf(Other);
  });
}

Poly Dependences::ahead(const Reference &First, std::size_t Level) const {
  const Range &Loop = loop(First, Level);
  return Loop.distance(Loop.counter(), second(Loop.counter()));
}

Formula Dependences::meeting(const Reference &First, const Reference &Second) const {
  Formula Meet;
  if (First.Object == Second.Object && !(isTangled(First) && First.Lvalue->Accessed->isRows()))
    for (const auto &[A, B] : llvm::zip(First.Subscripts, Second.Subscripts)) {
      // Past an unknown subscript that stands for all of them, nothing lines up.
      if ((!A && First.Subscripts.size() == 1) || (!B && Second.Subscripts.size() == 1))
        break;
      if (A && B)
        Meet = std::move(Meet) && isZero(*A - second(*B));
    }
  Formula OuterDiffers = never();
  for (std::size_t Level = 0; Level < sharedLoops(First, Second); ++Level) {
    const Formula Same = isZero(ahead(First, Level));
    if (loop(First, Level).Independent)
      Meet = std::move(Meet) && (OuterDiffers || Same);
    OuterDiffers = std::move(OuterDiffers) || !Same;
  }
  return Meet;
}

Formula Dependences::bothRun(const Reference &First, const Reference &Second) const {
  Formula Own = Second.At.Tests;
  for (const Range &Loop : llvm::drop_begin(Second.At.Loops, Outside.Loops.size()))
    Own = std::move(Own) && Loop.inside();
  return First.At.known() && Own.map([&](const Poly &P) { return second(withValues(P)); });
}

bool Dependences::conflict(const Reference &First, const Reference &Second,
                           const Formula &When) const {
  if (!mayMeet(First, Second) || When.isFalse())
    return false;
  const Formula Meet = meeting(First, Second) && When.map(withValues);
  return isSatisfiable(Meet) && isSatisfiable(Meet && bothRun(First, Second));
}

bool Dependences::commute(const Reference &First, const Reference &Second) const {
  return First.Reduces != Op::None && First.Reduces == Second.Reduces &&
         First.Object == Second.Object && sameType(First.Lvalue->Ty, Second.Lvalue->Ty) &&
         (Reassociate || First.Lvalue->Ty->isIntegral());
}

bool Dependences::guardAgainst(const Formula &Violation, const Reference &First) const {
  Premises &Nest = *Outside.Nest;
  const Formula Entry = Site{&Nest}.known();
  const Formula Guard = !project(
      Violation, [&](const NodeRef &Leaf) { return Nest.conditionsToEvaluate(Leaf).has_value(); },
      Entry);
  Formula Ordinary = Guard && First.At.known();
  for (const Range &Loop : First.At.Loops)
    if (!Loop.maxTrips())
      Ordinary = std::move(Ordinary) && atLeastZero(withValues(Loop.runs()) -
                                                    (ordinaryTripsFor(First) - 1) * Loop.stride());
  if (!isSatisfiable(Ordinary))
    return false;
  Nest.Checks.push_back(Guard);
  return true;
}

void Dependences::explain(const Reference &First, const Reference &Second, const Formula &Violation,
                          const std::string &Change, std::string Advice) const {
  const auto Quoted = [](const Reference &Of) { return "'" + emit::describe(Of.Lvalue) + "'"; };
  std::vector<Note> Notes = {
      {placeOf(Second.Lvalue), Quoted(Second) + (Second.Writes ? " is written" : " is read") +
                                   " here, in a later iteration"}};
  if (isTangled(First) && isTangled(Second) &&
      (First.Object != Second.Object || First.Lvalue->Accessed->isRows() ||
       !First.Subscripts.front()))
    refuse(Reason::Aliasing, First.Lvalue,
           First.Lvalue->Accessed->Tangled +
               "; assume(noalias) or assume(independent) would allow " + Change,
           Notes);
  std::vector<std::string> Distances;
  for (std::size_t Level = 0; Level < sharedLoops(First, Second); ++Level) {
    // The user counts in the loops that they wrote.
    if (const Variable &Counter = *loop(First, Level).Counter;
        Counter.Generated && Counter.Name.ends_with("_tile"))
      continue;
    const auto Least = minimumWhere(Violation, ahead(First, Level));
    const auto Most = minimumWhere(Violation, -ahead(First, Level));
    Distances.push_back(
        Least && Most && *Least == -*Most ? toString(*Least / loop(First, Level).stride()) : "*");
  }
  const auto IsUnknown = [](const Reference &Of) {
    return llvm::any_of(Of.Subscripts, [&](const std::optional<Poly> &Subscript) {
      return !Subscript || Subscript->anyLeaf([&](const NodeRef &Leaf) {
        return !Of.At.counters().contains(loadedVariable(Leaf)) && !Of.At.Nest->isInvariant(Leaf);
      });
    });
  };
  if (First.Reduces != Op::None && First.Reduces == Second.Reduces)
    Advice = "'reassociate' would allow it, and change the rounding";
  else if (IsUnknown(First) || IsUnknown(Second))
    Advice = "a subscript is not affine; if the iterations do not meet, say assume(independent)";
  refuse(Reason::Dependence, First.Lvalue,
         Change + " would reverse a dependence from " + Quoted(First) + " to " + Quoted(Second) +
             (Distances.empty() ? "" : " at distance (" + llvm::join(Distances, ", ") + ")") +
             (Advice.empty() ? "" : "; " + Advice),
         Notes);
}

void Dependences::preserve(Order Reversed, const std::string &Change,
                           const std::string &Advice) const {
  for (const Reference &First : All)
    for (const Reference &Second : All) {
      if (!mayMeet(First, Second))
        continue;
      const Formula When = Reversed(First, Second);
      if (!conflict(First, Second, When))
        continue;
      if (commute(First, Second)) {
        Outside.Nest->Commuted.insert(First.Object);
        continue;
      }
      const Formula Violation =
          meeting(First, Second) && When.map(withValues) && bothRun(First, Second);
      if (!guardAgainst(Violation, First))
        explain(First, Second, Violation, Change, Advice);
    }
}

} // namespace loopwright::analysis
