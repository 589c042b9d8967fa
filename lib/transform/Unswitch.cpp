// `unswitch`: a condition that the loop cannot change is tested once, outside.
//
//   for (i = 0; i < n; i++)        i = 0;
//     if (o->flip) f(i);      =>   if (i < n) {
//     else g(i);                     if (o->flip) for (; i < n; i++) f(i);
//                                    else for (; i < n; i++) g(i);
//                                  }
//
// A test that could trap is made only where the loop would make it. If that is not certain to be
// in the first iteration, a copy of the whole loop runs until it has come by the test. Each
// condition doubles the code, so at most three are taken. Conditions in macros and lambdas stay.
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Copies.h"
#include "transform/InOrder.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::footprintOf;

namespace {

constexpr unsigned MaxConditions = 3;

/// Replaces the outermost conditions for which Replacement is not null.
NodeRef replaceConditions(const NodeRef &N, Rewriter Replacement) {
  const bool CompileTime = N && N->is(Kind::If) && (N->Constant || !N->Text.empty());
  if (!N || N->is(Kind::Macro) || N->is(Kind::Lambda))
    return N;
  Nodes Children;
  for (std::size_t Index = 0; Index < N->Children.size(); ++Index) {
    const NodeRef &Child = N->child(Index);
    const bool IsCondition = Child && isTruthOperand(*N, Index);
    if (IsCondition && CompileTime) {
      Children.push_back(Child);
      continue;
    }
    const NodeRef New = IsCondition ? Replacement(Child) : nullptr;
    Children.push_back(New ? New : replaceConditions(Child, Replacement));
  }
  return withChildren(N, std::move(Children));
}

NodeRef replaceTest(const NodeRef &Body, const NodeRef &Test, Rewriter Replacement) {
  return replaceConditions(Body, [&](const NodeRef &Condition) {
    return sameMeaning(Condition, Test) ? Replacement(Condition) : nullptr;
  });
}

NodeRef firstInvariantTest(const PlainLoop &Loop, const Dialect &Language) {
  NodeRef Found;
  replaceConditions(Loop.Body, [&](const NodeRef &Condition) {
    const bool IsConstant =
        !find(Condition, [](const NodeRef &N) { return N->is(Kind::Name) || N->is(Kind::Call); });
    if (!Found && !IsConstant && analysis::isInvariant(Condition, Loop.Trip, Language))
      Found = Condition;
    return Found ? Condition : nullptr;
  });
  return Found;
}

bool mayJump(const NodeRef &Code) {
  const analysis::Footprint Does = footprintOf(Code);
  return Does.Break || Does.Continue || Does.Exit || Does.Does.MayLeave ||
         find(Code, [](const NodeRef &N) { return N->is(Kind::Goto); });
}

/// Whether running the code is certain to evaluate this very node.
bool reaches(const NodeRef &N, const NodeRef &Test) {
  if (!N || N == Test)
    return N != nullptr;
  if (llvm::is_contained({Kind::Loop, Kind::Switch, Kind::Opaque, Kind::Lambda}, N->Is))
    return false;
  if (isTruthOperand(*N, 0))
    return reaches(N->child(0), Test);
  // The operands of an expression may be evaluated in any order.
  if (!N->is(Kind::Block) && !N->isStatement() && mayJump(N))
    return false;
  for (const NodeRef &Child : N->Children) {
    if (reaches(Child, Test))
      return true;
    if (mayJump(Child))
      break;
  }
  return false;
}

class Unswitcher {
public:
  explicit Unswitcher(Context &Ctx) : Ctx(Ctx) {}

  /// Entered says that the loop is known to run an iteration.
  NodeRef run(const PlainLoop &Loop, unsigned Budget, bool Entered) {
    const NodeRef Test = firstInvariantTest(Loop, Ctx.dialect());
    if (Test && Budget == 0)
      LeftOver = true;
    if (!Test || Budget == 0)
      return Loop.assemble({Loop.rest(Piece::Main, duplicate(Loop.Body))});
    // Each version keeps the init where it can, so that later clauses know its start.
    if (Loop.Init && !(canEvaluateEarly(Test) && canFollow(Loop.Init, Test))) {
      PlainLoop Started = Loop;
      Started.Init = nullptr;
      return Loop.assemble({unbraced(run(Started, Budget, Entered))});
    }
    if (canEvaluateEarly(Test))
      return choice(Loop, Test, Budget, Entered);
    if (reaches(Loop.Body, Test) && Entered)
      return choice(Loop, Test, Budget, true);
    if (reaches(Loop.Body, Test) && analysis::isPure(Loop.Condition))
      return ifThen(Loop.Condition, block({choice(Loop, Test, Budget, true)}));
    return afterFirstTest(Loop, Test, Budget);
  }

  bool LeftOver = false;

private:
  bool canFollow(const NodeRef &Init, const NodeRef &Test) const {
    return !find(Init, [](const NodeRef &N) { return !N->Unique.empty() || N->is(Kind::Label); }) &&
           analysis::isInvariant(Test, footprintOf(Init), Ctx.dialect());
  }

  NodeRef choice(const PlainLoop &Loop, const NodeRef &Test, unsigned Budget, bool Entered) {
    const auto Version = [&](int Holds) {
      PlainLoop Copy = Loop;
      const NodeRef Decided =
          replaceTest(Loop.Body, Test, [&](const NodeRef &) { return literal(Holds); });
      Copy.Body = dropUnusedLocals(single(foldDecided(Decided)), Loop.Body);
      Copy.Trip = footprintOf(Copy.trip());
      return block(contentsOf(run(Copy, Budget - 1, Entered)));
    };
    const NodeRef Then = Version(1);
    const NodeRef Written =
        bare(Test)->is(Kind::Assign) || !Test->is(Kind::Paren) ? Test : Test->child(0);
    return ifThen(Written, Then, Version(0));
  }

  /// Runs the loop as it is up to the end of the first iteration that evaluates the test.
  NodeRef afterFirstTest(const PlainLoop &Loop, const NodeRef &Test, unsigned Budget) {
    const VariableRef Reached = newVariable("reached", intType());
    const VariableRef Settled = newVariable("settled", intType());
    PlainLoop First = Loop;
    const NodeRef Body = replaceTest(Loop.Body, Test, [&](const NodeRef &Condition) {
      return binary(Op::Comma, assign(name(Reached), literal(1)), Condition);
    });
    // A `break` skips this, and so leaves nothing more to run.
    const NodeRef Settle = assign(name(Settled), read(Reached));
    const NodeRef Open =
        Loop.TestsFirst ? negated(read(Settled)) : binary(Op::Equal, Settle, literal(0));
    First.Condition = Loop.Condition ? binary(Op::And, Open, Loop.Condition) : Open;
    First.Increment = Loop.TestsFirst ? both(Loop.Increment, Settle) : nullptr;
    PlainLoop Rest = Loop;
    Rest.TestsFirst = true;
    return block({declare(Reached, literal(0)), declare(Settled, literal(0)),
                  First.rest(Piece::Border, duplicate(Body)),
                  ifThen(read(Settled), block({choice(Rest, Test, Budget, false)}))});
  }

  Context &Ctx;
};

[[noreturn]] void refuseVarying(const PlainLoop &Loop) {
  if (Loop.Trip.Does.HiddenText)
    refuse(Reason::HiddenText, find(Loop.Body, [](const NodeRef &N) { return N->Does.HiddenText; }),
           "text that the flags hide may change the body's conditions");
  NodeRef First;
  replaceConditions(Loop.Body, [&](const NodeRef &Condition) {
    First = First ? First : Condition;
    return Condition;
  });
  if (!First)
    refuse(Reason::Shape, Loop.Body, "the body has no 'if' or '?:' outside macros and lambdas");
  if (const NodeRef Open = find(Loop.trip(), isDependent))
    refuse(Reason::Template, Open, "what the body may change depends on a template parameter");
  refuse(Reason::Shape, First,
         "the loop may change every condition in its body, such as '" + emit::describe(First) +
             "'");
}

} // namespace

NodeRef unswitch(const NodeRef &Loop, Context &Ctx) {
  PlainLoop Plain = plainLoopOf(Loop, Ctx);
  if (Plain.Trip.Does.Convergent)
    refuse(Reason::SideEffect, Plain.Trip.FirstEffect,
           "threads must reach a call in the body together, but could take different loops");
  if (!firstInvariantTest(Plain, Ctx.dialect()))
    refuseVarying(Plain);
  checkGrowth(Plain, 2, Ctx);
  const bool Entered =
      !Plain.TestsFirst || (analysis::isPure(Plain.Condition) &&
                            factsOnEntry(Plain, Ctx).pass(Plain.Condition).Holds == true);
  const PlainLoop Outside = {Loop, std::exchange(Plain.Before, {})};
  Unswitcher Versions(Ctx);
  const NodeRef Result = Versions.run(Plain, MaxConditions, Entered);
  if (Versions.LeftOver)
    Ctx.Remarks.push_back("only the first " + toString(MaxConditions) +
                          " invariant conditions were taken out");
  return Outside.assemble({Result});
}

} // namespace loopwright::transform
