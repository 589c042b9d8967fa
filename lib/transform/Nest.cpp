#include "transform/Nest.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Canonical.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

constexpr unsigned MaxDepth = 12;

/// The canonical form has computed trip counts from loads that it only took to be stable.
void checkStableLeaves(const NodeRef &Code, const Premises &Facts, bool InExact = false) {
  const NodeRef Object = objectReadBy(Code);
  if (InExact && Object && isInMemory(Object) && !Facts.Stable.contains(Object))
    refuse(Reason::NotCounted, Object, "the nest may change this, which a loop counts with");
  if (InExact && Code->is(Kind::Call) && Code->Callee->Summary)
    checkStableLeaves(inlined(Code), Facts, true);
  for (const NodeRef &Child : Code->Children)
    if (Child)
      checkStableLeaves(Child, Facts, InExact || (Code->Ty && Code->Ty->is(TypeKind::Exact)));
}

NodeRef startingAt(const NodeRef &Loop, const Header &Form, const NodeRef &Start) {
  return withChild(Loop, 0,
                   Form.DeclaresCounter ? declare(Form.Counter, Start)
                                        : evaluate(assign(name(Form.Counter), Start)));
}

} // namespace

unsigned loopDepth(const NodeRef &Code) {
  unsigned Deepest = 0;
  for (const NodeRef &Child : Code->Children)
    if (Child && Child->isStatement())
      Deepest = std::max(Deepest, loopDepth(Child));
  return Deepest + (Code->is(Kind::Loop) ? 1 : 0);
}

std::string counterName(const NodeRef &Loop) {
  if (!Loop->Loop->Alias.empty())
    return Loop->Loop->Alias;
  const auto Form = headerOf(Loop);
  return Form ? Form->Counter->Name : "";
}

std::string Target::quotedName() const { return "'" + counterName(Loop) + "'"; }

Nest::Nest(const NodeRef &Loops, Context &Ctx, Depth How)
    : Ctx(&Ctx), How(How), Written(Loops), Original(Loops) {
  Facts.Language = &Ctx.dialect();
  if (loopDepth(Loops) > MaxDepth)
    refuse(Reason::Limit, Loops,
           "the nest is more than " + std::to_string(MaxDepth) + " loops deep");
  if (const Footprint Code = footprintOf(Loops); Code.Does.HiddenText || Code.Does.Convergent)
    refuse(Code.Does.HiddenText ? Reason::HiddenText : Reason::SideEffect, Code.FirstEffect,
           Code.Does.HiddenText ? "text that the flags hide may change what the loop tests"
                                : "threads must reach this call together");
  duplicate(Loops);
  if (How == Depth::Full)
    checkReorderable(Loops);
  if (Loops->is(Kind::Loop))
    fixStart();
  Tree = How == Depth::Full ? structured(Original) : block({Original});
  assumeStable(Tree, Facts);
  for (const NodeRef &Assumption : Ctx.Given.Assumed) {
    const Formula Holds = outcomesOf(Assumption, entry()).IfTrue;
    if (!Holds.anyLeaf([&](const NodeRef &Leaf) { return !Facts.isInvariant(Leaf); }))
      Facts.Assumed = Facts.Assumed && Holds;
  }
  if (How == Depth::Full)
    prepareReordering();

  const Distinctions Given{Ctx.Given.AllDistinct, Ctx.Given.Distinct, Ctx.Limits.AllowGuards};
  Facts.Stable.clear();
  Facts.Varying.clear();
  const NodeRef Canonical = sequence({Tree, sequence(Epilogue)});
  Tree = survey(Tree, How, Given, Facts);
  checkStableLeaves(Canonical, Facts);
  if (Original->is(Kind::Loop))
    if (const auto Values = rangeOf(Tree->child(0), entry()))
      Runs = Values->runs();
  if (Runs && Ctx.Given.TripMultiple > 1) {
    const Poly Trips = rangeOf(Tree->child(0), entry())->trips();
    const Wide Multiple = Ctx.Given.TripMultiple;
    Facts.Assumed = Facts.Assumed && (atLeastZero(-*Runs - 1) ||
                                      isZero(Trips - floorDiv(Trips, Multiple) * Multiple));
  }
  if (How == Depth::Full && (!Facts.Checks.empty() || !Facts.Separate.empty()))
    testRunsFirst();
}

/// The guard and the new bounds need the counter's first value as one that stays.
void Nest::fixStart() {
  const auto IsJumpTarget = [](const NodeRef &N) {
    return N->is(Kind::Label) || N->is(Kind::Goto);
  };
  if (!Original->increment() && Original->Loop->Form <= LoopForm::While &&
      !find(Original, IsJumpTarget)) {
    // A second statement is the last step of a countdown.
    const Nodes Plain = structured(Original)->Children;
    const auto Counted = Plain.front()->is(Kind::Loop) ? headerOf(Plain.front()) : std::nullopt;
    if (Counted &&
        (Plain.size() == 1 || !Ctx->Around.isReadAfter(Counted->Counter, Original->Loop->Id)))
      Original = Plain.front();
  }
  auto Form = headerOf(Original);
  if (!Form || !Form->Counter->Ty->is(TypeKind::Integer))
    return;
  const bool Stays = Form->Start && isInvariant(Form->Start, footprintOf(Original), Ctx->dialect());
  if (Stays && Form->OtherInits.empty())
    return;
  for (const NodeRef &Other : Form->OtherInits)
    Preamble.push_back(Other);
  Form->DeclaresCounter &= Form->Start != nullptr;
  NodeRef Start = Form->Start ? Form->Start : read(Form->Counter);
  if (!Stays) {
    const VariableRef First =
        newVariable(Form->Counter->Name + "_first", withConst(Form->Counter->Ty, true));
    Preamble.push_back(declare(First, Start));
    Start = read(First);
  }
  Original = startingAt(Original, *Form, Start);
}

bool Nest::isSurelyAssigned(const VariableRef &Var) {
  bool Found = false;
  Walker(entry(), [&](const NodeRef &N, Walker &Walk) {
    if (!Found && N->is(Kind::Assign) && namedVariable(N->child(0)) == Var &&
        Walk.Here.isUnconditional())
      Found =
          llvm::all_of(llvm::seq<std::size_t>(0, Walk.Here.Loops.size()), [&](std::size_t Level) {
            Site Outside = Walk.Here;
            Outside.Loops.resize(Level);
            return Outside.require(Walk.Here.Loops[Level].runs());
          });
    return Walk.descend(N);
  }).visit(Tree);
  return Found;
}

/// The original runs the last iteration, which leaves every temporary as it would have.
void Nest::leaveLastIteration() {
  const Target Root = target({0});
  const Range &Values = Root.Values;
  const Header Form = *headerOf(Original);
  ResumeAt = newVariable(Form.Counter->Name + "_from", withConst(Form.Counter->Ty, false));
  Preamble.push_back(declare(ResumeAt, Form.Start));
  Original = startingAt(Original, Form, read(ResumeAt));
  Epilogue.push_back(evaluate(assign(name(ResumeAt), Values.last().as(ResumeAt->Ty))));
  replace({0}, loopOver(Values.between(Values.First, Values.last()), Root.Loop->body(),
                        *Root.Loop->Loop, Form.DeclaresCounter));
}

void Nest::prepareReordering() {
  const unsigned LastLoop = statementsOf(Written).back()->Loop->Id;
  const auto IsTemporary = [&](const VariableRef &Var) {
    return !Var->Escapes && Var->Ty->isScalar() && !Facts.Declared.contains(Var) &&
           !readsFirst(Tree, Var) && !obstacleToRename(Tree, Var);
  };
  const auto IsLive = [&](const VariableRef &Var) {
    return !footprintOf(block(Preamble)).Declared.contains(Var) &&
           Ctx->Around.isReadAfter(Var, LastLoop);
  };
  const auto Root = Original->is(Kind::Loop) ? headerOf(Original) : std::nullopt;
  Variables LeftToOriginal;
  for (const VariableRef &Var : Facts.Reassigned)
    if (Root && Var != Root->Counter && IsTemporary(Var) && IsLive(Var) && isSurelyAssigned(Var))
      LeftToOriginal.insert(Var);
  if (!LeftToOriginal.empty())
    leaveLastIteration();

  const Variables Changed = Facts.Reassigned;
  const Variables Inner = Facts.Declared;
  Nodes Statements = withoutInductions(Tree, Facts)->Children;
  for (std::size_t Index = 0; Index < Statements.size(); ++Index) {
    if (!Statements[Index]->is(Kind::Evaluate))
      continue;
    const VariableRef Var = reassignedIn(Statements[Index]).front();
    const auto Needs = [&](const NodeRef &Later) {
      return Later->is(Kind::Loop) && mentions(Later, Var);
    };
    if (llvm::any_of(llvm::drop_begin(Statements, Index), Needs))
      continue;
    if (ResumeAt ? Var != Root->Counter : IsLive(Var))
      Epilogue.push_back(Statements[Index]);
    Statements[Index] = sequence({});
  }
  Tree = block(Statements);
  for (const VariableRef &Var : Changed)
    if (!Inner.contains(Var) && IsTemporary(Var) && (LeftToOriginal.contains(Var) || !IsLive(Var)))
      Tree = privatized(Tree, Var);
  Tree = withNarrowLocals(Tree);
}

/// A guard is not evaluated for an empty nest, and the clauses then need not care for one.
void Nest::testRunsFirst() {
  const std::vector<Formula> Others = std::exchange(Facts.Checks, {});
  Walker(entry(), [&](const NodeRef &N, Walker &Walk) {
    const Site &Here = Walk.Here;
    if (const auto Values = N->is(Kind::Loop) && Here.Certain ? rangeOf(N, Here) : std::nullopt)
      if (Facts.isInvariant(Values->runs()))
        Here.require(Values->runs());
    return N->isStatement() ? Walk.descend(N) : N;
  }).visit(Tree);
  llvm::append_range(Facts.Checks, Others);
}

Target Nest::target(const Path &Position) {
  const NodeRef Loop = at(Position);
  const Site Before = siteAt(Tree, Position, entry());
  const Counting Form = countingOf(Loop, Before);
  const Footprint Body = footprintOf(Loop->body());
  const Header Parts = *headerOf(Loop);
  if (How == Depth::Full && (Body.Break || Body.Continue))
    refuse(Reason::EarlyExit, Body.Break ? Body.Break : Body.Continue,
           "this jump makes the iterations of '" + counterName(Loop) + "' depend on their order");
  if (!Parts.OtherInits.empty() || (How == Depth::Full && !Parts.OtherIncrements.empty()))
    refuse(Reason::Shape, Loop, "the header does more than count '" + counterName(Loop) + "'");
  if ((Body.Break || Body.Exit || Body.Does.MayLeave) && !Before.require(Form.ExitFits))
    refuse(Reason::NotCounted, Loop, "the bound may lie beyond the type of the counter");
  return {Position, Loop, Before, Form.Values};
}

void Nest::replace(const Path &Position, const NodeRef &Statement) {
  Tree = replacedAt(Tree, Position, Statement);
  std::size_t Size = 0;
  forEach(Tree, [&](const NodeRef &) { ++Size; });
  if (Size > Ctx->Limits.MaxNodes)
    refuse(Reason::Limit, nullptr,
           "the rewritten nest would be too large; --max-growth raises the limit");
  Facts.observe(Tree);
}

VariableRef Nest::evaluatedOnce(const NodeRef &Expression) {
  const VariableRef Var = newVariable("limit", withConst(Expression->Ty, true));
  Preamble.push_back(declare(Var, Expression));
  return Var;
}

Dependences Nest::dependences(const Target &Of) const {
  return {Of.Loop, Of.Before, Ctx->Given.Reassociate};
}

bool Nest::prefer(const Poly &P, const Site &At) const {
  const bool Guarded = !Facts.Checks.empty() || !Facts.Separate.empty();
  return At.implies(P) || (Guarded && At.Certain && Facts.isInvariant(P) && At.require(P));
}

NodeRef Nest::ifRuns(const Range &Values, const Site &At, NodeRef Code) const {
  if (At.implies(Values.runs()))
    return Code;
  return ifThen(binary(Values.Step > 0 ? Op::Less : Op::Greater, Values.First.toNode(),
                       Values.Limit.toNode()),
                block({std::move(Code)}));
}

} // namespace loopwright::transform
