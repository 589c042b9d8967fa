// reverse and skew: the same iterations under another counter.
//
// for (i = 0; i < n; i++)   =>   for (i = n - 1; i >= 0; i--)
// for (j = 0; j < m; j++)   =>   for (j_skewed = i; j_skewed < m + i; j_skewed++) { j = j_skewed -
// i;
#include "transform/Reorder.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The loop over other values, whose body first computes the user's counter from them.
void renumber(Nest &Whole, const Target &Loop, const Range &Values, const Poly &Counter) {
  VariableRef Own = Loop.Values.Counter;
  NodeRef Body = Loop.Loop->body();
  // Each copy that a later clause makes needs a variable of its own.
  if (Own->Borrowed) {
    Own = newVariable(Own->Name, Own->Ty);
    Body = substitute(Body, {.Renames = {{Loop.Values.Counter, Own}}});
  }
  Nodes Statements = {declare(Own, Counter.as(Own->Ty))};
  llvm::append_range(Statements, Body->Children);
  LoopInfo Info = *Loop.Loop->Loop;
  Info.Alias = counterName(Loop.Loop);
  Whole.replace(Loop.Position, loopOver(Values, block(std::move(Statements)), Info));
}

} // namespace

void reverse(Nest &Whole, const Target &Loop) {
  const Dependences Order = Whole.dependences(Loop);
  Order.preserve(
      [&](const Reference &A, const Reference &B) {
        return sharedLoops(A, B) == 0 ? never() : atLeastZero(Order.ahead(A, 0) - 1);
      },
      "reversing " + Loop.quotedName());
  const Range &Values = Loop.Values;
  const Site &Before = Loop.Before;
  const Poly Trips = Before.simplified(maxOf(Values.trips(), 0));
  if (Before.fits(Values.First - Values.Step, *Values.Counter->Ty)) {
    const Range Backward{Values.Counter, Values.First + (Trips - 1) * Values.Step,
                         Values.First - Values.direction(), -Values.Step, Values.Independent};
    return Whole.replace(Loop.Position, loopOver(Backward, Loop.Loop->body(), *Loop.Loop->Loop));
  }
  const Range Left{newVariable(counterName(Loop.Loop) + "_left",
                               Whole.Ctx->dialect().unsignedType(Values.Counter->Ty)),
                   Trips, 0, -1, Values.Independent};
  renumber(Whole, Loop, Left, Values.First + (Left.counter() - 1) * Values.Step);
}

void skew(Nest &Whole, const Target &Loop, const VariableRef &By, Wide Factor) {
  const Range &Values = Loop.Values;
  const Site &Before = Loop.Before;
  const Poly Shift = Poly::of(By) * Factor;
  const TypeRef Ty = Whole.Ctx->dialect().widestType(true);
  const Range Skewed{newVariable(counterName(Loop.Loop) + "_skewed", Ty), Values.First + Shift,
                     Values.Limit + Shift, Values.Step, Values.Independent};
  for (const Poly &End : {Skewed.First, Skewed.Limit + Values.Step})
    if (!Before.requireAll({End - minimumOf(*Ty), maximumOf(*Ty) - End}))
      refuse(Reason::Limit, Loop.Loop, "the skewed counter could overflow");
  renumber(Whole, Loop, Skewed, Skewed.counter() - Shift);
}

} // namespace loopwright::transform
