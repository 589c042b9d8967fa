// A guard or a computed limit may evaluate `p->n` or `a / b` only if the original would.
#include "analysis/Survey.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

/// What makes one iteration of all the loops around run. It is the first, or where nothing can
/// cut a loop short, the one at which the loops inside are longest.
std::optional<std::vector<Poly>> conditionsToRun(const Site &At) {
  std::vector<Poly> Conditions;
  for (const Range &Loop : llvm::reverse(At.Loops)) {
    const bool Last = At.Exact && llvm::any_of(Conditions, [&](const Poly &Inner) {
                        const auto Slope = Inner.coefficientOf(Loop.Counter);
                        return Slope && Slope->constant().value_or(0) * Loop.Step > 0;
                      });
    for (Poly &Inner : Conditions)
      Inner = Inner.with(Loop.Counter, Last ? Loop.last() : Loop.First);
    Conditions.insert(Conditions.begin(), Loop.runs());
  }
  if (!llvm::all_of(Conditions, [&](const Poly &P) { return At.Nest->canEvaluate(P); }))
    return std::nullopt;
  return Conditions;
}

void note(const NodeRef &Part, const std::vector<Poly> &Conditions, Premises &Nest) {
  const NodeRef N = bare(Part);
  if (!N || N->is(Kind::Opaque) || N->is(Kind::Lambda))
    return;
  const auto Record = [&](const NodeRef &Evaluated) {
    if (Evaluated->Ty && Nest.isInvariant(Evaluated))
      Nest.Reached.try_emplace(Evaluated, Conditions);
  };
  Record(N);
  if (N->Arrow && N->is(Kind::Member))
    Record(unary(Op::Dereference, N->child(0)));
  // `&a[n]` forms a pointer, and reads nothing there.
  if (N->is(Kind::Unary, Op::AddressOf) && !bare(N->child(0))->is(Kind::Call)) {
    for (const NodeRef &Operand : bare(N->child(0))->Children)
      note(Operand, Conditions, Nest);
    return;
  }
  if (N->is(Kind::Call) && N->Callee->Summary)
    return note(inlined(N), Conditions, Nest);
  const bool Chooses =
      N->is(Kind::Conditional) || N->is(Kind::Binary, Op::And) || N->is(Kind::Binary, Op::Or);
  for (const NodeRef &Child :
       llvm::ArrayRef(N->Children).take_front(Chooses ? 1 : N->Children.size()))
    note(Child, Conditions, Nest);
}

} // namespace

void noteReached(const NodeRef &Tree, Premises &Nest) {
  Nest.Reached.clear();
  Walker(Site{&Nest}, [&](const NodeRef &N, Walker &Walk) {
    if (!N->isStatement() || !Walk.Here.Certain)
      return N;
    Nodes Evaluated;
    if (N->is(Kind::Evaluate) || N->is(Kind::Declare) || N->is(Kind::If))
      Evaluated = {N->child(0)};
    else if (N->is(Kind::Loop) && N->Loop->Form != LoopForm::Do && N->Loop->Form != LoopForm::Range)
      Evaluated = {N->init(), N->condition()};
    if (const auto Conditions = Evaluated.empty() ? std::nullopt : conditionsToRun(Walk.Here))
      for (const NodeRef &Part : Evaluated)
        if (Part && !footprintOf(Part).Does.MayLeave)
          note(Part, *Conditions, Nest);
    return Walk.descend(N);
  }).visit(Tree);
}

} // namespace loopwright::analysis
