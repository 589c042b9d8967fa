// for (i = 0; i < n; i++)                for (i = 0; i < min(1, n); i++) y[i] = 0;
//   y[i] = i > 0 ? x[i - 1] : 0;    =>   for (i = 1; i < n; i++) y[i] = x[i - 1];
//
// The order of everything stays, so the body may do anything but change the counter or its bound.
#include "transform/Reorder.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/BorderTests.h"
#include "transform/Narrow.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

struct Pieces {
  Range Pre;
  Range Main;
  Range Post;
};

Pieces piecesOf(const Target &Loop, const std::vector<Poly> &Conditions, bool SharesCounter) {
  const Range &All = Loop.Values;
  const Site &Before = Loop.Before;
  const Range Wanted = solved(All, Conditions, Before);
  // A piece may start past the end, if its counter can hold that value and is not seen afterwards.
  Poly From = Wanted.First;
  if (SharesCounter || !Before.fits(All.aligned(From), *All.Counter->Ty))
    From = Before.simplified(All.earlier(From, All.later(All.First, All.Limit)));
  const Poly To = Before.simplified(All.later(From, Wanted.Limit));
  return {All.between(All.First, Before.simplified(All.earlier(From, All.Limit))),
          All.between(All.aligned(From), Wanted.Limit), All.between(All.aligned(To), All.Limit)};
}

using BodyFor = llvm::function_ref<NodeRef(const Range &Part, bool IsMain)>;

void replaceByPieces(Nest &Whole, const Target &Loop, const std::vector<Poly> &Conditions,
                     BodyFor Body) {
  const Header Form = *headerOf(Loop.Loop);
  const bool Breaks = footprintOf(Loop.Loop->body()).Break != nullptr;
  const bool SharesCounter = Breaks || !Form.DeclaresCounter;
  const auto [Pre, Main, Post] = piecesOf(Loop, Conditions, SharesCounter);
  NodeRef Later;
  for (const Range *Part : {&Post, &Main, &Pre}) {
    const bool IsMain = Part == &Main;
    const bool Cut =
        Part == &Post ? Main.Limit != Loop.Values.Limit : Main.First != Loop.Values.First;
    if (!IsMain && (!Cut || isEmpty(*Part, Loop.Before)))
      continue;
    const NodeRef Work = Body(*Part, IsMain);
    if (!IsMain && !SharesCounter && Form.OtherIncrements.empty() && isEmpty(Work))
      continue;
    const LoopInfo &Info = *Loop.Loop->Loop;
    NodeRef Own = loopOver(*Part, duplicate(Work), IsMain ? Info : withRole(Info, Piece::Border),
                           !SharesCounter);
    if (!Form.OtherIncrements.empty())
      Own = withChild(Own, 2, Loop.Loop->increment());
    // After a `break`, the piece's test still holds.
    if (Breaks && Later)
      Later = ifThen(negated(Own->condition()), block({Later}));
    Later = sequence({Own, Later});
  }
  Whole.replace(Loop.Position,
                Breaks && Form.DeclaresCounter
                    ? block({declare(Form.Counter, Loop.Values.First.as(Form.Counter->Ty)), Later})
                    : Later);
}

std::string listed(std::vector<std::string> Tests) {
  std::set<std::string> Seen;
  llvm::erase_if(Tests, [&](const std::string &Test) { return !Seen.insert(Test).second; });
  return llvm::join(Tests, "; ");
}

} // namespace

unsigned split(Nest &Whole, const Target &Loop, const std::optional<Span> &Main) {
  const Range &All = Loop.Values;
  Interior Inner;
  if (Main) {
    const std::vector<Poly> Conditions = {All.counter() - Main->Low, Main->High - All.counter()};
    Inner = decideTests(Loop, solved(All, Conditions, Loop.Before));
    Inner.Conditions = Conditions;
  } else {
    Inner = findInterior(Loop);
  }
  const auto Tightened = [&](const NodeRef &Body, const Range &Part) {
    return tightenInnerLoops(Body, inside(Loop.Loop, Part, Loop.Before));
  };
  const bool Tightens = Inner.Removed.empty() && Tightened(Inner.Body, All) != Inner.Body;
  if (!Main && Inner.Removed.empty() && !Tightens)
    refuse(Reason::Shape, Loop.Loop,
           Inner.Kept.empty()
               ? "no test in the loop compares " + Loop.quotedName() +
                     " with an integer that stays the same"
               : "no range of " + Loop.quotedName() + " that is known before the loop decides '" +
                     Inner.Kept.front() + "'");
  if (Inner.Conditions.empty())
    Whole.replace(Loop.Position, withBody(Loop.Loop, Tightened(Inner.Body, All)));
  else
    replaceByPieces(Whole, Loop, Inner.Conditions, [&](const Range &Part, bool IsMain) {
      return Tightened(IsMain ? Inner.Body : decideTests(Loop, Part).Body, Part);
    });

  const Range Own = solved(All, Inner.Conditions, Loop.Before);
  std::vector<std::string> &Remarks = Whole.Ctx->Remarks;
  Remarks.push_back("the main loop runs " + Loop.quotedName() + " from " + Own.First.toString() +
                    (All.Step > 0 ? " up to " : " down to ") + Own.Limit.toString() +
                    ", exclusive");
  if (!Inner.Removed.empty())
    Remarks.push_back("tests removed: " + listed(Inner.Removed));
  if (!Inner.Kept.empty())
    Remarks.push_back((Tightens ? "tests that became inner bounds, or stay: " : "tests kept: ") +
                      listed(Inner.Kept));
  return Inner.Removed.size() + (Tightens ? 1 : 0);
}

void splitEnds(Nest &Whole, const Target &Loop, unsigned First, unsigned Last) {
  const Range &All = Loop.Values;
  replaceByPieces(Whole, Loop,
                  {All.distance(All.First, All.counter()) - All.stride() * First,
                   All.distance(All.counter(), All.Limit) - 1 - All.stride() * Last},
                  [&](const Range &Part, bool) { return decideTests(Loop, Part).Body; });
}

} // namespace loopwright::transform
