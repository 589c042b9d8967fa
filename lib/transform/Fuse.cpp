// for (i = 0; i < n; i++) a[i] = f(i);         for (i = 0; i < n; i++) {
// for (k = 0; k < n; k++) b[k] = a[k];    =>     a[i] = f(i); b[i] = a[i];
//                                              }
//
// Iterations pair up by their number. Where one loop is longer, the rest of it follows.
#include "transform/Reorder.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Narrow.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

void fuse(Nest &Whole, const Target &First) {
  const Path Parent(First.Position.begin(), First.Position.end() - 1);
  const Nodes Siblings = Whole.at(Parent)->Children;
  Path Position = First.Position;
  Nodes Comments;
  for (++Position.back();
       Position.back() < Siblings.size() && Siblings[Position.back()]->is(Kind::Trivia);
       ++Position.back())
    Comments.push_back(Siblings[Position.back()]);
  if (Position.back() == Siblings.size() || !Siblings[Position.back()]->is(Kind::Loop))
    refuse(Reason::Shape, First.Loop,
           "no loop follows this one directly, or it continues a variable of this one");
  const Target Second = Whole.target(Position);
  const Range &A = First.Values;
  const Range &B = Second.Values;
  if (!headerOf(First.Loop)->DeclaresCounter || !headerOf(Second.Loop)->DeclaresCounter ||
      llvm::any_of(reassignedIn(First.Loop->body()), [&](const VariableRef &Var) {
        return mentions(Second.Loop->init(), Var) || mentions(Second.Loop->condition(), Var);
      }))
    refuse(Reason::Shape, Second.Loop, "the header of the second loop depends on the first");

  const Dependences Order(block({First.Loop, Second.Loop}), First.Before,
                          Whole.Ctx->Given.Reassociate);
  Order.preserve(
      [&](const Reference &Early, const Reference &Late) {
        const bool Across = Early.Position[0] == 0 && Late.Position[0] == 1 &&
                            !Early.Loops.empty() && !Late.Loops.empty();
        return Across ? atLeastZero(A.iteration() - Order.second(B.iteration()) - 1) : never();
      },
      "fusing the loops");

  const Poly Partner = B.First + A.iteration() * B.Step;
  NodeRef Body = Second.Loop->body();
  const bool SameCounter = Partner == A.counter() && sameType(A.Counter->Ty, B.Counter->Ty);
  if (SameCounter && !obstacleToRename(Body, B.Counter))
    Body = substitute(Body, {.Renames = {{B.Counter, A.Counter}}});
  else
    Body = substitute(Body, {.Values = {{B.Counter, cast(B.Counter->Ty, Partner.toNode())}}});
  Nodes Statements = {unbraced(First.Loop->body())};
  llvm::append_range(Statements, Comments);
  Statements.push_back(unbraced(Body));

  const Site &Before = First.Before;
  const Poly Trips = Before.simplified(maxOf(minOf(A.trips(), B.trips()), 0));
  const bool SameLength = withValues(A.trips()) == withValues(B.trips());
  LoopInfo Info = *First.Loop->Loop;
  Info.Independent = false;
  Nodes Loops = {
      SameLength ? withInfo(withBody(First.Loop, block(Statements)), Info)
                 : loopOver(A.between(A.First, A.First + Trips * A.Step), block(Statements), Info)};
  for (const Target *Own : {&First, &Second}) {
    const Range Rest =
        Own->Values.between(Own->Values.First + Trips * Own->Values.Step, Own->Values.Limit);
    if (!SameLength && !isEmpty(Rest, Before))
      Loops.push_back(
          loopOver(Rest, Own->Loop->body(), withRole(*Own->Loop->Loop, Piece::Remainder)));
  }
  for (; Position != First.Position; --Position.back())
    Whole.replace(Position, sequence({}));
  Whole.replace(Position, sequence(std::move(Loops)));
}

} // namespace loopwright::transform
