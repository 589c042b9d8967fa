// for (k = 0; k < taps; k++)            for (k = 0; k < min(taps, i + 1); k++)
//   if (i - k >= 0)                =>     sum += h[k] * x[i - k];
//     sum += h[k] * x[i - k];
//
// A loop with a constant trip count keeps its test, since compilers unroll it.
#include "transform/BorderTests.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "transform/Narrow.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// Takes out of a loop's body the comparisons without which it does nothing.
class Gates {
public:
  Gates(const Site &Inside, VariableRef Outer) : Inside(Inside), Outer(std::move(Outer)) {}

  NodeRef open(const NodeRef &Body) {
    return Walker(Inside, [&](const NodeRef &N, Walker &Walk) { return visit(N, Walk); })
        .visit(Body);
  }

  std::vector<Poly> Conditions;

private:
  static bool isIdle(const NodeRef &Statement) {
    return Statement->is(Kind::Trivia) || (Statement->is(Kind::Declare) && !Statement->Does.any() &&
                                           (!Statement->child(0) || isPure(Statement->child(0))));
  }

  NodeRef visit(const NodeRef &N, Walker &Walk) {
    if (N->is(Kind::Declare))
      return Walk.descend(N);
    if (N->is(Kind::Block))
      return llvm::count_if(statementsOf(N), std::not_fn(isIdle)) <= 1 ? Walk.descend(N) : N;
    if (N->is(Kind::Loop)) {
      const auto Form = rangeOf(N, Walk.Here) ? headerOf(N) : std::nullopt;
      return Form && Form->DeclaresCounter && Form->OtherIncrements.empty() &&
                     Form->OtherInits.empty()
                 ? Walk.descend(N)
                 : N;
    }
    const bool Gate = N->is(Kind::If) && (N->Children.size() < 3 || isEmpty(N->child(2))) &&
                      isPure(N->condition());
    return Gate ? withChild(N, 0, withoutGates(N->condition(), true, Walk.Here)) : N;
  }

  NodeRef withoutGates(const NodeRef &N, bool Wanted, const Site &At) {
    const auto Inner = [&](bool Outcome) {
      return mapChildren(N, [&](const NodeRef &Part) { return withoutGates(Part, Outcome, At); });
    };
    if (N->is(Kind::Paren) || (N->is(Kind::Cast) && N->Implicit) ||
        N->is(Kind::Binary, Wanted ? Op::And : Op::Or))
      return Inner(Wanted);
    if (N->is(Kind::Unary, Op::Not))
      return Inner(!Wanted);
    const auto Test = N->is(Kind::Binary) && isComparison(N->Operator)
                          ? relationOf(N, At, Names::Keep)
                          : std::nullopt;
    if (!Test || Test->IsEquality)
      return N;
    const Poly Holds = Wanted ? Test->Difference.Is : -Test->Difference.Is - 1;
    const auto Slope = Holds.coefficientOf(Inside.Loops.back().Counter);
    const bool KnownBefore = !Holds.anyLeaf([&](const NodeRef &Leaf) {
      return !(Leaf->is(Kind::Load) && Inside.counters().contains(loadedVariable(Leaf))) &&
             !At.Nest->conditionsToEvaluate(Leaf);
    });
    if (!Slope || Slope->constant().value_or(0) == 0 || !KnownBefore ||
        !(Holds.dependsOn(Outer) || Inside.Loops.back().dependsOn(Outer)) ||
        !llvm::all_of(Test->Difference.Needs, [&](const Poly &Need) { return At.implies(Need); }))
      return N;
    Conditions.push_back(Holds);
    return literal(Wanted ? 1 : 0, N->Ty);
  }

  Site Inside;
  VariableRef Outer;
};

} // namespace

NodeRef tightenInnerLoops(const NodeRef &Body, const Site &Inside) {
  const VariableRef Outer = Inside.Loops.back().Counter;
  return Walker(Inside,
                [&](const NodeRef &N, Walker &Walk) {
                  if (!N->isStatement() || N->is(Kind::Macro))
                    return N->isStatement() ? (Walk.skip(N), N) : N;
                  const auto Values = N->is(Kind::Loop) ? rangeOf(N, Walk.Here) : std::nullopt;
                  const auto Form = Values ? headerOf(N) : std::nullopt;
                  const bool Free = Form && Form->DeclaresCounter && Form->OtherInits.empty() &&
                                    Form->OtherIncrements.empty() && !N->Loop->OwnedByPragma &&
                                    !withValues(Values->runs()).constant();
                  const NodeRef Plain = Free ? withoutContinue(N->body()) : nullptr;
                  if (!Plain || footprintOf(Plain).Break || footprintOf(Plain).Exit)
                    return Walk.descend(N);
                  Gates Found(inside(N, *Values, Walk.Here), Outer);
                  const NodeRef Open = Found.open(Plain);
                  if (Found.Conditions.empty())
                    return Walk.descend(N);
                  return Walk.descend(loopOver(narrowed(*Values, Found.Conditions, Walk.Here),
                                               foldDecided(Open), *N->Loop));
                })
      .visit(Body);
}

} // namespace loopwright::transform
