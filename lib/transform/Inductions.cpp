// for (i = 0; i < n; i++)          for (int i = 0; i < n; i++)
//   *out++ = in[i];           =>     out[i] = in[i];
//                                  out += n; i = n;
#include "transform/Canonical.h"

#include "analysis/Header.h"
#include "analysis/Walker.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The `p++` that is the statement's only use of the variable and always runs, or null.
NodeRef embeddedStep(const NodeRef &Statement, const VariableRef &Var) {
  if (!Statement->is(Kind::Evaluate) && !Statement->is(Kind::Declare))
    return nullptr;
  unsigned Uses = 0;
  forEach(Statement, [&](const NodeRef &N) { Uses += N->is(Kind::Name) && N->Var == Var; });
  const NodeRef MaySkip = find(Statement, [&](const NodeRef &N) {
    return (N->is(Kind::Conditional) || N->is(Kind::Opaque) || N->is(Kind::Macro) ||
            N->Operator == Op::And || N->Operator == Op::Or) &&
           mentions(N, Var);
  });
  if (Uses != 1 || MaySkip)
    return nullptr;
  return find(Statement, [&](const NodeRef &N) {
    return N->is(Kind::Step) && namedVariable(N->child(0)) == Var;
  });
}

class Induction {
public:
  Induction(VariableRef Var, const Site &Before)
      : Var(std::move(Var)), Before(Before), Offset(Before.Nest->Language->widestType(true)) {}

  /// The body with the variable's value, less Base, in its place. Empty if it is not an induction.
  std::optional<Nodes> rewrite(const Nodes &Body, const Poly &Base) {
    Nodes Result;
    Advance = 0;
    IsRead = false;
    for (NodeRef Statement : Body) {
      const auto Stepped = Statement->is(Kind::Evaluate) && Statement->child(0)
                               ? steppingOf(Statement->child(0))
                               : std::nullopt;
      if (Stepped && Stepped->Var == Var) {
        const Value By = Stepped->Step ? Value{*Stepped->Step} : valueOf(Stepped->Stride, Before);
        if (!Before.Nest->isInvariant(By.Is) || !Before.Nest->canEvaluate(By.Is) ||
            !Before.requireAll(By.Needs))
          return std::nullopt;
        Advance += !Stepped->Step && Stepped->Subtracts ? -By.Is : By.Is;
        continue;
      }
      if (const NodeRef Step = embeddedStep(Statement, Var)) {
        const Poly Old = std::exchange(Advance, Advance + (Step->Operator == Op::Add ? 1 : -1));
        const NodeRef Seen = valueAt(Base + (Step->Postfix ? Old : Advance));
        Statement =
            replace(Statement, [&](const NodeRef &N) { return N == Step ? Seen : nullptr; });
        IsRead = true;
      } else if (mentions(Statement, Var)) {
        if (obstacleToValue(Statement, Var))
          return std::nullopt;
        Statement = substitute(Statement, {.Values = {{Var, valueAt(Base + Advance)}}});
        IsRead = true;
      }
      Result.push_back(Statement);
    }
    return Result;
  }

  NodeRef update(const Poly &Total) const {
    return evaluate(assign(name(Var), distance(Total), Op::Add));
  }

  /// What one trip adds.
  Poly Advance;
  bool IsRead = false;

private:
  NodeRef distance(const Poly &By) const {
    return Var->Ty->Wraps && Var->Ty->isIntegral() ? cast(Var->Ty, By.as(Offset)) : By.as(Offset);
  }

  NodeRef valueAt(const Poly &By) const {
    if (Var->Ty->isIntegral() && !Var->Ty->Wraps)
      return cast(Var->Ty, (Poly::of(Var) + By).toNode());
    return binary(Op::Add, read(Var), distance(By));
  }

  VariableRef Var;
  const Site &Before;
  TypeRef Offset;
};

NodeRef withSubscripts(const NodeRef &Code) {
  return rewriteUp(Code, [](const NodeRef &N) {
    const bool Generated = N->is(Kind::Unary, Op::Dereference) &&
                           N->child(0)->is(Kind::Binary, Op::Add) && !N->child(0)->Spelled;
    return Generated && N->child(0)->child(0)->Ty->is(TypeKind::Pointer)
               ? subscript(N->child(0)->child(0), N->child(0)->child(1))
               : N;
  });
}

NodeRef rewriteLoop(NodeRef Loop, const Counting &Form, const Site &Before) {
  const Range &Values = Form.Values;
  const Footprint Code = footprintOf(Loop->body());
  if (Code.Break || Code.Continue || !Loop->init() || !headerOf(Loop)->OtherIncrements.empty() ||
      !headerOf(Loop)->OtherInits.empty())
    return Loop;
  Nodes After;
  for (const VariableRef &Var : reassignedIn(Loop->body())) {
    const bool Steps =
        Var->Ty->is(TypeKind::Pointer) || (Var->Ty->is(TypeKind::Integer) && Var->Ty->bits() >= 32);
    Induction Candidate(Var, Before);
    const Nodes Body = statementsOf(Loop->body());
    if (!Steps || Var->Escapes || Code.Declared.contains(Var) || !Candidate.rewrite(Body, 0) ||
        (!Candidate.IsRead && Var->Ty->isIntegral()))
      continue;
    const Poly PerTrip = Candidate.Advance;
    Loop = withBody(Loop,
                    withSubscripts(block(*Candidate.rewrite(Body, PerTrip * Values.iteration()))));
    const bool Runs = Before.Certain && Before.require(Values.runs());
    After.push_back(Candidate.update(PerTrip * (Runs ? Values.trips() : maxOf(Values.trips(), 0))));
  }
  if (!Form.DeclaresCounter && !obstacleToRename(Loop, Values.Counter)) {
    Variable Own = *Values.Counter;
    // A counter that is declared in the nest may lose its declaration, so it lends nothing.
    Own.Generated |= Before.Nest->Declared.contains(Values.Counter);
    Own.Borrowed = !Own.Generated;
    Own.MayBeUninitialized = false;
    const auto StandIn = std::make_shared<const Variable>(std::move(Own));
    const NodeRef Start = headerOf(Loop)->Start;
    Loop =
        withChild(substitute(withChild(Loop, 0, nullptr), {.Renames = {{Values.Counter, StandIn}}}),
                  0, declare(StandIn, Start));
    After.push_back(evaluate(assign(name(Values.Counter), Values.exit().as(Values.Counter->Ty))));
  }
  After.insert(After.begin(), Loop);
  return After.size() == 1 ? Loop : sequence(std::move(After));
}

} // namespace

NodeRef withoutInductions(const NodeRef &Tree, Premises &Nest) {
  return Walker(Site{&Nest},
                [](const NodeRef &N, Walker &Walk) {
                  if (N->is(Kind::Evaluate) || N->is(Kind::Declare))
                    return Walk.descend(N);
                  // Only a loop that stands in a plain block can have statements put after it.
                  if (!N->is(Kind::Block) && !N->is(Kind::If) && !N->is(Kind::Loop)) {
                    if (N->isStatement())
                      Walk.skip(N);
                    return N;
                  }
                  if (N->is(Kind::Block) && !N->Flat)
                    return block(Walk.descend(N)->Children);
                  const Site Before = Walk.Here;
                  const bool Counted = N->is(Kind::Loop) && rangeOf(N, Before);
                  const NodeRef Result = Walk.descend(N);
                  return Counted ? rewriteLoop(Result, countingOf(N, Before), Before) : Result;
                })
      .visit(Tree);
}

} // namespace loopwright::transform
