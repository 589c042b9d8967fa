// Puts a nest's fast code, its guard and the one copy of the original together:
//
//   int fast = m > 0 && n > 0 && ldc >= n;
//   if (fast) { ...addresses... }
//   if (fast) { ...rewritten... } else { ...original... }
#include "transform/Nest.h"

#include "analysis/Header.h"
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Buffer.h"
#include "transform/Guard.h"
#include "transform/Locals.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// A signed reduction in a new order could overflow on the way to the same result.
NodeRef withWrappingReductions(const NodeRef &Tree, const Premises &Nest) {
  return rewriteUp(Tree, [&](const NodeRef &N) {
    const auto Sum = N->isStatement() ? reductionOf(N) : std::nullopt;
    if (!Sum || !Sum->Accumulator->Ty->isIntegral() || Sum->Operator > Op::Mul)
      return N;
    const NodeRef Element = accessIn(Sum->Accumulator);
    const void *Object = !Element           ? namedVariable(Sum->Accumulator).get()
                         : localOf(Element) ? localOf(Element).get()
                                            : static_cast<const void *>(Element->Accessed.get());
    const TypeRef Computed = commonType(Sum->Accumulator->Ty, Sum->Operand->Ty);
    if (!Nest.Commuted.contains(Object) || Computed->Wraps)
      return N;
    if (!isPure(Sum->Accumulator))
      refuse(Reason::SideEffect, N, "the accumulator's subscript has a side effect");
    const TypeRef Unsigned = Nest.Language->unsignedType(Computed);
    return evaluate(
        assign(Sum->Accumulator, cast(withConst(Sum->Accumulator->Ty, false),
                                      binary(Sum->Operator, cast(Unsigned, load(Sum->Accumulator)),
                                             cast(Unsigned, Sum->Operand)))));
  });
}

/// Two stand-ins for one variable cannot share its storage while both are alive.
NodeRef withOwnStorage(const NodeRef &Code, std::vector<std::string> &Alive) {
  if (!Code->isStatement())
    return Code;
  NodeRef Own = Code;
  const NodeRef Declaration = Code->is(Kind::Loop) ? Code->init() : Code;
  const bool Borrows = Declaration && Declaration->is(Kind::Declare) && Declaration->Var->Borrowed;
  const std::size_t Before = Alive.size();
  if (Borrows && Code->is(Kind::Loop)) {
    const VariableRef Var = Declaration->Var;
    if (llvm::is_contained(Alive, Var->Name))
      Own = substitute(Code, {.Renames = {{Var, newVariable(Var->Name, Var->Ty)}}});
    Alive.push_back(Var->Name);
  }
  Own = mapChildren(Own, [&](const NodeRef &Part) { return withOwnStorage(Part, Alive); });
  Alive.resize(Before);
  return Own;
}

} // namespace

void Nest::wrapReductions() { Tree = withWrappingReductions(Tree, Facts); }

NodeRef Nest::withFallback(const NodeRef &Test, const NodeRef &Fast) const {
  const bool Braced = Requires.empty();
  Node Choice = *ifThen(Test, Fast, ResumeAt ? nullptr : Braced ? block({Original}) : Original);
  if (!Braced && !Original->is(Kind::Loop))
    Choice.Children[2] = block({Original});
  if (ResumeAt && !Braced)
    Choice.Children[2] = block({});
  Choice.Text = Requires;
  return make(std::move(Choice));
}

Nest::Finished Nest::finish(llvm::function_ref<NodeRef(const NodeRef &)> Afterwards) {
  Conditions Guard(Facts);
  for (const Formula &Check : Facts.Checks)
    Guard.add(Check);
  const VariableRef Flag = newVariable("fast", Ctx->dialect().Cxx ? boolType() : intType());
  const Nodes Addresses = testApart(Facts.Separate, Flag, Guard, loopDepth(Written) > 2);

  Nodes Statements = Prologue;
  std::vector<std::string> Alive;
  llvm::append_range(Statements, withOwnStorage(Tree, Alive)->Children);
  llvm::append_range(Statements, Epilogue);
  NodeRef Fast = foldDecided(lowerExact(block(Statements), Guard));
  Fast = dropUnusedLocals(Fast, Written);
  if (Promotes)
    Fast = withInvariantsInLocals(Fast, Guard.Known);
  Fast = withBuffersFirst(Afterwards(Fast), !Requires.empty());
  if (!Fast->is(Kind::Block))
    Fast = block({Fast});

  Statements = Preamble;
  Nodes Tests;
  llvm::append_range(Tests, llvm::make_second_range(Guard.Written));
  const bool OnlyRuns = Addresses.empty() && Requires.empty() && !ResumeAt && Runs &&
                        Tests.size() == 1 && Guard.Written[0].first.Value == *Runs;
  std::string Text = OnlyRuns || Tests.empty() ? "" : emit::describe(allOf(Tests));
  if (!Addresses.empty())
    Text += (Text.empty() ? "" : " && ") + describeApart(Facts.Separate);
  // A constant expression can neither make an integer of an address nor load a vector.
  if ((!Addresses.empty() || !Requires.empty()) && Ctx->Around.mayRunAtCompileTime())
    Tests.insert(Tests.begin(), pattern(boolType(), "!__builtin_is_constant_evaluated()"));
  if (!Text.empty() && !Ctx->Limits.AllowGuards)
    refuse(Reason::NeedsGuard, nullptr,
           "this needs the run-time check '" + Text + "', which --no-guards forbids");

  if (OnlyRuns) {
    const bool SetsCounter = !headerOf(Original)->DeclaresCounter;
    Statements.push_back(
        ifThen(Tests.front(), Fast, SetsCounter ? block({Original->init()}) : nullptr));
  } else if (!Addresses.empty()) {
    Statements.push_back(declare(Flag, Tests.empty() ? literal(1, Flag->Ty) : allOf(Tests)));
    Statements.push_back(Tests.empty() ? sequence(Addresses)
                                       : ifThen(read(Flag), block(Addresses)));
    Statements.push_back(withFallback(read(Flag), Fast));
    // Without the vector path, nothing else reads the flag.
    if (!Requires.empty() && Tests.empty())
      Statements.insert(Statements.end() - 1, evaluate(cast(voidType(), read(Flag))));
  } else if (!Tests.empty() || !Requires.empty()) {
    Statements.push_back(withFallback(allOf(Tests), Fast));
  } else {
    Statements.push_back(ResumeAt ? Fast : sequence(Fast->Children));
  }
  if (ResumeAt)
    Statements.push_back(Original);
  return {block(std::move(Statements)), Text};
}

} // namespace loopwright::transform
