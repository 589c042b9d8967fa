#include "transform/Copies.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::footprintOf;

namespace {

/// Deeper nests of `if` are hard to read, and compilers limit them.
constexpr std::ptrdiff_t MaxNestedTests = 3;

LoopInfo helperLoop(LoopForm Form) { return {.Form = Form, .Role = Piece::Helper}; }

NodeRef doOnce(const NodeRef &Statement) {
  return loop(nullptr, literal(0), nullptr, block(contentsOf(Statement)), helperLoop(LoopForm::Do));
}

NodeRef set(const VariableRef &Flag, int Value) { return assign(name(Flag), literal(Value)); }

bool isLongComment(const NodeRef &N) {
  return N->is(Kind::Trivia) && isEmpty(N) && llvm::StringRef(N->Text).trim().count('\n') >= 2;
}

/// Whether the variable occurs outside of these arguments.
bool occursBeside(const NodeRef &N, const VariableRef &Var, const Macro &Invocation) {
  const auto IsHere = [&](const Macro::Argument &Given) { return Given.Use == N; };
  if (!N || llvm::any_of(Invocation.Arguments, IsHere))
    return false;
  return (N->is(Kind::Name) && N->Var == Var) ||
         llvm::any_of(N->Children,
                      [&](const NodeRef &Child) { return occursBeside(Child, Var, Invocation); });
}

/// A call that converts the variable may have an overload for `int &&`, which `i + 1` would prefer.
bool convertsArgument(const NodeRef &N, const VariableRef &Var) {
  const bool Calls = N->is(Kind::Call) ? !N->Callee->Summary && N->Callee->Math.empty()
                                       : N->is(Kind::Opaque) && !N->isStatement();
  return Calls && llvm::any_of(N->Children, [&](const NodeRef &Argument) {
           return loadedVariable(Argument) == Var && bare(Argument)->is(Kind::Cast);
         });
}

} // namespace

void checkGrowth(const NodeRef &Loop, const NodeRef &Copied, Wide Copies, const Context &Ctx) {
  if (Copies > Ctx.Limits.MaxFactor)
    refuse(Reason::Limit, Loop,
           toString(Copies) + " copies of the body are more than the limit of " +
               toString(Ctx.Limits.MaxFactor) + " (see --max-factor)");
  Wide Size = 0;
  forEach(Copied, [&](const NodeRef &) { ++Size; });
  if (Size * Copies > Ctx.Limits.MaxNodes)
    refuse(Reason::Limit, Loop,
           toString(Copies) + " copies of the body would have more than " +
               toString(Ctx.Limits.MaxNodes) + " nodes (see --max-growth)");
}

void checkGrowth(const PlainLoop &Loop, Wide Copies, const Context &Ctx) {
  checkGrowth(Loop.Source, Loop.trip(), Copies, Ctx);
}

NodeRef selfContained(const NodeRef &Body) {
  const analysis::Footprint Does = footprintOf(Body);
  if (!Does.Does.HiddenText) {
    if (NodeRef Structured = withoutContinue(Body))
      return Structured;
    if (!Does.Break)
      return doOnce(Body);
  }
  // `continue` reaches the increment of this one-trip loop, and `break` does not.
  const VariableRef Broke = newVariable("left_early", intType());
  return block({declare(Broke, literal(1)),
                loop(nullptr, read(Broke), set(Broke, 0), block(contentsOf(Body)),
                     helperLoop(LoopForm::For)),
                ifThen(read(Broke), breakLoop())});
}

NodeRef copyOf(const NodeRef &Body, bool IsFirst) {
  NodeRef Copy = duplicate(Body);
  if (!IsFirst && Copy->is(Kind::Block)) {
    Nodes Statements = Copy->Children;
    llvm::erase_if(Statements, isLongComment);
    Copy = withStatements(Copy, std::move(Statements));
  }
  return unbraced(Copy);
}

bool takesValue(const NodeRef &Code, const VariableRef &Var, const Dialect &Language) {
  return !obstacleToValue(Code, Var) && !find(Code, [&](const NodeRef &N) {
    return N->Does.HiddenText || (Language.Cxx && convertsArgument(N, Var)) ||
           (N->is(Kind::Macro) && occursBeside(N, Var, *N->Expansion));
  });
}

NodeRef markedCold(const NodeRef &Loop) {
  // Clang leaves a loop with a call, an exit or an inner loop alone anyway. GCC gains little.
  const analysis::Footprint Does = footprintOf(Loop->body());
  if (Does.Does.WritesMemory || Does.Does.Observable || Does.Break || Does.Exit ||
      find(Loop->body(), [](const NodeRef &N) { return N->is(Kind::Loop); }))
    return Loop;
  LoopInfo Info = *Loop->Loop;
  Info.Pragmas = {"#ifdef __clang__", "#pragma clang loop unroll(disable) vectorize(disable)",
                  "#endif"};
  return withInfo(Loop, std::move(Info));
}

NodeRef breakUnless(const NodeRef &Condition) { return ifThen(negated(Condition), breakLoop()); }

NodeRef catchingBreaks(const NodeRef &Statement) {
  return footprintOf(Statement).Break ? doOnce(Statement) : Statement;
}

NodeRef straightLine(const std::vector<Iteration> &Iterations, const NodeRef &Tail) {
  const auto IsTested = [](const Iteration &One) { return One.Test != nullptr; };
  const bool Nests = llvm::count_if(Iterations, IsTested) <= MaxNestedTests;
  Nodes Reversed = {Tail};
  const auto InOrder = [&] { return Nodes(Reversed.rbegin(), Reversed.rend()); };
  for (const Iteration &One : llvm::reverse(Iterations)) {
    Reversed.push_back(sequence(One.Statements));
    if (One.Test && Nests)
      Reversed = {ifThen(One.Test, block(InOrder()))};
    else if (One.Test)
      Reversed.push_back(breakUnless(One.Test));
  }
  return catchingBreaks(sequence(InOrder()));
}

NodeRef lastIterations(const PlainLoop &Loop, unsigned Most, bool Ends, Piece Role) {
  const NodeRef Body = selfContained(Loop.Body);
  std::vector<Iteration> Iterations;
  for (unsigned Index = Ends ? 0 : 1; Index < Most; ++Index)
    Iterations.push_back(
        {Loop.TestsFirst || !Iterations.empty() ? Loop.Condition : nullptr,
         {copyOf(Body, false),
          discard(Ends && Index + 1 == Most ? Loop.lastIncrement() : Loop.Increment)}});
  if (Ends)
    return straightLine(Iterations, discard(Loop.Condition));
  if (Iterations.empty())
    return Loop.rest(Role, duplicate(Loop.Body));
  return straightLine(Iterations,
                      Loop.piece(Role, Loop.Condition, Loop.Increment, duplicate(Loop.Body)));
}

void WatchedPiece::continueWith(const NodeRef &Next) {
  Statements.push_back(RanOut ? ifThen(RanOut, block({Next})) : Next);
}

WatchedPiece watchBreaks(const NodeRef &Piece, bool StillHolds) {
  if (!footprintOf(Piece->body()).Break)
    return {{Piece}};
  if (StillHolds)
    return {{Piece}, negated(Piece->condition())};
  const VariableRef Broke = newVariable("left_early", intType());
  Nodes Statements = contentsOf(Piece->body());
  Statements = {evaluate(set(Broke, 1)), unbraced(block(std::move(Statements)))};
  LoopInfo Info = *Piece->Loop;
  Info.Form = LoopForm::For;
  return {{declare(Broke, literal(0)),
           loop(nullptr, Piece->condition(), both(Piece->increment(), set(Broke, 0)),
                block(std::move(Statements)), std::move(Info))},
          negated(read(Broke))};
}

} // namespace loopwright::transform
