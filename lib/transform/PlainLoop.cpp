#include "transform/PlainLoop.h"

#include "analysis/Header.h"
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

/// `while (T x = e) body` is `for (;;) { T x = e; if (!x) break; body }`.
void moveDeclarationIn(PlainLoop &Loop) {
  Node Declaration = *Loop.Condition;
  if (!Declaration.is(Kind::Opaque) || !Declaration.Spelled)
    refuse(Reason::InMacro, Loop.Condition, "a macro declares the variable of the condition");
  const VariableRef Var = Declaration.child(0)->Var;
  if (Loop.Increment && (mentions(Loop.Increment, Var) || !Var->Ty->Trivial))
    refuse(Reason::Shape, Loop.Increment,
           "the increment runs within the life of '" + Var->Name +
               "', which the condition declares");
  Spelling Text = *Declaration.Spelled;
  Text.Text.back() += ";";
  Declaration.Spelled = std::make_shared<const Spelling>(std::move(Text));
  Declaration.Ty = nullptr;
  Declaration.Text = "declaration";
  Loop.Body = block({make(std::move(Declaration)), ifThen(unary(Op::Not, read(Var)), breakLoop()),
                     sequence(contentsOf(Loop.Body))});
  Loop.Condition = nullptr;
}

NodeRef statementFor(const NodeRef &Expression) {
  return Expression ? evaluate(Expression) : nullptr;
}

NodeRef header(const PlainLoop &Loop) {
  return sequence({sequence(Loop.Before), Loop.Init, statementFor(Loop.Condition),
                   statementFor(Loop.Increment)});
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

NodeRef PlainLoop::lastIncrement() const {
  const analysis::Footprint Step = analysis::footprintOf(Increment);
  const analysis::Variables Own =
      analysis::footprintOf(sequence({sequence(Before), Init})).Declared;
  const bool Idle = !Step.Does.any() && Step.Stores.empty() && analysis::isPure(Condition) &&
                    llvm::all_of(Step.Written, [&](const VariableRef &Var) {
                      return Own.contains(Var) && !Var->Escapes && !Var->Borrowed;
                    });
  return Idle ? nullptr : Increment;
}

void PlainLoop::prepare(NodeRef Statement) {
  if (Init)
    Before.push_back(std::exchange(Init, nullptr));
  Before.push_back(std::move(Statement));
}

NodeRef PlainLoop::piece(Piece Role, NodeRef Test, NodeRef Step, const NodeRef &Trips) const {
  const LoopForm Form = Test && !Step ? LoopForm::While : LoopForm::For;
  return loop(nullptr, std::move(Test), std::move(Step), single(Trips), infoFor(*this, Role, Form));
}

NodeRef PlainLoop::rest(Piece Role, const NodeRef &Trips) const {
  if (TestsFirst)
    return piece(Role, Condition, Increment, Trips);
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
  if (Plain.Condition && bareValue(Plain.Condition)->Text == "condition")
    moveDeclarationIn(Plain);
  for (const NodeRef &Part : {Plain.Condition, Plain.Increment}) {
    const analysis::Footprint Does = analysis::footprintOf(Part);
    if (Does.Break || Does.Continue)
      refuse(Reason::Shape, Part, "compilers disagree on where a jump in a loop's header goes");
    if (const NodeRef Label = find(Part, [](const NodeRef &N) { return N->is(Kind::Label); }))
      refuse(Reason::NotCopyable, Label, "the loop cannot be copied: its header holds a label");
  }
  moveStaticsOut(Plain, Ctx);
  privatizeCounters(Plain);
  if (const NodeRef Once = find(Plain.trip(), [](const NodeRef &N) { return !N->Unique.empty(); }))
    refuse(Reason::NotCopyable, Once, "the loop cannot be copied: it holds " + Once->Unique);
  Plain.Trip = analysis::footprintOf(Plain.trip());
  Plain.Trip.Does |= Loop->Does;
  return Plain;
}

PlainLoop withStepsInHeader(PlainLoop Loop) {
  if (!Loop.TestsFirst || Loop.Increment || Loop.Trip.Continue || holdsPreprocessorLine(Loop.Body))
    return Loop;
  Nodes Statements = contentsOf(Loop.Body);
  const auto IsBlank = [](const NodeRef &N) { return N->is(Kind::Trivia) && N->Text.empty(); };
  while (Statements.size() > 1 && Statements.back()->is(Kind::Evaluate) &&
         !isEmpty(Statements.back())) {
    const NodeRef Step = Statements.back()->child(0);
    const NodeRef Above = Statements.end()[-2];
    const std::optional<analysis::Stepping> By = analysis::steppingOf(Step);
    const bool Commented = Above->is(Kind::Trivia) && !Above->Trailing && !IsBlank(Above);
    if (!By || !By->Step || !isPlainNumber(By->Stride) || By->Var->Escapes || Commented ||
        Step->is(Kind::Macro) || Loop.Trip.Declared.contains(By->Var))
      break;
    Statements.resize(Statements.size() - (IsBlank(Above) ? 2 : 1));
    Loop.Increment = both(Step, Loop.Increment);
    Loop.Body = block(Statements);
  }
  return Loop;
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
  if (Loop.Source == Ctx.Untouched && Loop.Source->Where.Line != 0)
    for (const VariableRef &Var : analysis::footprintOf(header(Loop)).Read)
      if (const std::optional<Wide> Value = Ctx.Around.valueBefore(Var, Ctx.LoopId))
        Facts.assume(binary(Op::Equal, read(Var), literal(*Value, Var->Ty)));
  for (const NodeRef &Statement : Loop.Before)
    Facts.run(Statement);
  Facts.run(Loop.Init);
  return Facts;
}

bool isSeenAfter(const VariableRef &Var, const PlainLoop &Loop, const Context &Ctx) {
  if (analysis::footprintOf(sequence({sequence(Loop.Before), Loop.Init})).Declared.contains(Var) &&
      !Var->Borrowed)
    return false;
  const unsigned Id = Loop.Source->Loop->Id;
  return Var->Generated || Var->Borrowed || Id == 0 || Ctx.Around.isReadAfter(Var, Id);
}

void refuseHeader(const PlainLoop &Loop, Refusal Why) {
  if (const NodeRef Open = find(header(Loop), isDependent))
    refuse(Reason::Template, Open, "the trip count depends on a template parameter");
  throw Why;
}

} // namespace loopwright::transform
