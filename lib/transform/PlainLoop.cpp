#include "transform/PlainLoop.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

bool isDeclaration(const NodeRef &N) { return N->is(Kind::Opaque) && N->Text == "declaration"; }

/// Whether the code uses or declares anything of this name.
bool spells(const NodeRef &Code, llvm::StringRef Name) {
  return find(Code, [&](const NodeRef &N) {
           const auto Has = [&](llvm::StringRef Text) { return Text.contains(Name); };
           return (N->Var && N->Var->Name == Name) || (N->Callee && N->Callee->Name == Name) ||
                  (N->is(Kind::Literal) && Has(N->Text)) ||
                  (N->Spelled && llvm::is_contained(N->Spelled->Mentions, Name));
         }) != nullptr;
}

/// A static local without a run-time initialiser means the same before the loop, if no name in it
/// is the loop's and the code that it passes does not use its name for something else.
bool canMoveOut(const NodeRef &Static, const NodeRef &Passed) {
  if (!isDeclaration(Static) || Static->Unique.empty() || Static->Does.any() ||
      find(Passed, isDeclaration) || holdsPreprocessorLine(Passed))
    return false;
  const analysis::Footprint Own = analysis::footprintOf(Static);
  const auto Mentioned = [&](const VariableRef &Var) { return mentions(Static, Var); };
  return !Own.Does.any() && !Own.Read.empty() &&
         llvm::none_of(analysis::footprintOf(Passed).Declared, Mentioned) &&
         llvm::all_of(Own.Read, [&](const VariableRef &Var) {
           return Var->Global && Var->Ty->Trivial && !spells(Passed, Var->Name);
         });
}

void moveStaticsOut(PlainLoop &Loop, Context &Ctx) {
  Nodes Kept;
  const Nodes Statements = contentsOf(Loop.Body);
  for (const NodeRef &Statement : Statements) {
    PlainLoop SoFar = {Loop.Source, {}, {}, Loop.Condition, Loop.Increment};
    if (!Statement->Unique.empty())
      SoFar.Body = sequence(Kept);
    if (!SoFar.Body || !canMoveOut(Statement, sequence({Loop.Init, SoFar.trip()}))) {
      Kept.push_back(Statement);
      continue;
    }
    Loop.Before.push_back(Statement);
  }
  if (Kept.size() == Statements.size())
    return;
  Loop.Body = block(std::move(Kept));
  Ctx.Remarks.emplace_back(
      "a static local now stands before the loop, so that its copies share it");
}

NodeRef statementFor(const NodeRef &Expression) {
  return Expression ? evaluate(Expression) : nullptr;
}

LoopInfo infoFor(const PlainLoop &Loop, Piece Role, LoopForm Form) {
  LoopInfo Info = *Loop.Source->Loop;
  Info.Form = Form;
  if (Role != Piece::Main) {
    Info.Role = Role;
    Info.Pragmas.clear();
  }
  return Info;
}

} // namespace

NodeRef PlainLoop::trip() const {
  return sequence({statementFor(Condition), Body, statementFor(Increment)});
}

void PlainLoop::prepare(NodeRef Statement) {
  if (Init)
    Before.push_back(std::exchange(Init, nullptr));
  Before.push_back(std::move(Statement));
}

NodeRef PlainLoop::piece(Piece Role, NodeRef Test, NodeRef Step, NodeRef Trips) const {
  const LoopForm Form = Test && !Step ? LoopForm::While : LoopForm::For;
  return loop(nullptr, std::move(Test), std::move(Step), single(Trips), infoFor(*this, Role, Form));
}

NodeRef PlainLoop::rest(Piece Role, NodeRef Trips) const {
  if (TestsFirst)
    return piece(Role, Condition, Increment, std::move(Trips));
  return loop(nullptr, Condition, nullptr, single(Trips), infoFor(*this, Role, LoopForm::Do));
}

NodeRef PlainLoop::assemble(Nodes Pieces) const {
  Pieces = sequence(std::move(Pieces))->Children;
  Nodes Statements = Before;
  const NodeRef First = Pieces.empty() ? nullptr : Pieces.front();
  if (Init && First && First->is(Kind::Loop) && First->Loop->Id == Source->Loop->Id &&
      First->Loop->Form != LoopForm::Do && !First->init() && (!Init->Flat || Init->Spelled) &&
      (Pieces.size() == 1 || !mayDeclare({Init}))) {
    LoopInfo Info = *First->Loop;
    Info.Form = LoopForm::For;
    Pieces.front() = withInfo(withChild(First, 0, Init), std::move(Info));
  } else {
    Statements.push_back(Init);
  }
  llvm::append_range(Statements, Pieces);
  if (mayDeclare(Statements))
    return block(std::move(Statements));
  const NodeRef All = sequence(std::move(Statements));
  return All->Children.size() == 1 ? single(All) : All;
}

PlainLoop plainLoopOf(const NodeRef &Loop, Context &Ctx) {
  if (!Loop->Unique.empty())
    refuse(Reason::NotCopyable, Loop, "the loop cannot be copied: it holds " + Loop->Unique);
  PlainLoop Plain = {Loop};
  if (Loop->Loop->Form == LoopForm::Range) {
    Plain = lowerRangeFor(Loop, Ctx);
  } else {
    Plain.Init = isEmpty(Loop->init()) ? nullptr : Loop->init();
    Plain.Condition = Loop->condition();
    Plain.Increment = Loop->increment();
    Plain.Body = Loop->body();
    Plain.TestsFirst = Loop->Loop->Form != LoopForm::Do;
  }
  for (const NodeRef &Part : {Plain.Condition, Plain.Increment}) {
    const analysis::Footprint Does = analysis::footprintOf(Part);
    if (Does.Break || Does.Continue)
      refuse(Reason::Shape, Part, "compilers disagree on where a jump in a loop's header goes");
    if (const NodeRef Label = find(Part, [](const NodeRef &N) { return N->is(Kind::Label); }))
      refuse(Reason::NotCopyable, Label, "the loop cannot be copied: its header holds a label");
  }
  moveStaticsOut(Plain, Ctx);
  if (const NodeRef Once = find(Plain.trip(), [](const NodeRef &N) { return !N->Unique.empty(); }))
    refuse(Reason::NotCopyable, Once, "the loop cannot be copied: it holds " + Once->Unique);
  Plain.Trip = analysis::footprintOf(Plain.trip());
  Plain.Trip.Does |= Loop->Does;
  return Plain;
}

bool isAssumedOf(const PlainLoop &Loop, const Context &Ctx) {
  return Loop.Source->Loop->Id == Ctx.LoopId && Loop.Source->Where.Line != 0;
}

Intervals factsOnEntry(const PlainLoop &Loop, const Context &Ctx) {
  Intervals Facts(Ctx.dialect());
  for (const NodeRef &Assumed : Ctx.Given.Assumed) {
    const analysis::Footprint Needs = analysis::footprintOf(Assumed);
    const bool HoldsThroughout =
        Needs.Loads.empty() && !Needs.Does.any() &&
        llvm::all_of(Needs.Read, [](const VariableRef &Var) { return Var->Argument; });
    if (HoldsThroughout || isAssumedOf(Loop, Ctx))
      Facts.assume(Assumed);
  }
  for (const NodeRef &Statement : Loop.Before)
    Facts.run(Statement);
  Facts.run(Loop.Init);
  return Facts;
}

bool isSeenAfter(const VariableRef &Var, const PlainLoop &Loop, const Context &Ctx) {
  if (analysis::footprintOf(sequence({sequence(Loop.Before), Loop.Init})).Declared.count(Var) &&
      !Var->Borrowed)
    return false;
  const unsigned Id = Loop.Source->Loop->Id;
  return Var->Generated || Var->Borrowed || Id == 0 || Ctx.Around.isReadAfter(Var, Id);
}

void refuseHeader(const PlainLoop &Loop, Refusal Why) {
  const NodeRef Header = sequence({sequence(Loop.Before), Loop.Init, statementFor(Loop.Condition),
                                   statementFor(Loop.Increment)});
  if (const NodeRef Open = find(Header, isDependent))
    refuse(Reason::Template, Open, "the trip count depends on a template parameter");
  throw Why;
}

} // namespace loopwright::transform
