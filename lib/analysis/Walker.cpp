#include "analysis/Walker.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

void forgetAll(const Variables &Changed, Site &At) {
  for (const VariableRef &Var : Changed) {
    At.Integers.erase(Var);
    At.Pointers.erase(Var);
  }
}

bool endsInJump(const NodeRef &Statement) {
  Nodes Statements = statementsOf(bare(Statement));
  llvm::erase_if(Statements, [](const NodeRef &N) { return N->is(Kind::Trivia); });
  return !Statements.empty() && Statements.back()->Is >= Kind::Break &&
         Statements.back()->Is <= Kind::Goto;
}

/// What two arms leave in the variables: the same value, or one that the test selects.
void merge(Site &Into, const Site &Then, const Site &Else, const Outcomes &Test) {
  const bool Selects = Test.Exact && Test.IfTrue.Is == Formula::Form::AtLeastZero;
  Into.Integers.clear();
  for (const auto &[Var, First] : Then.Integers) {
    const auto Other = Else.Integers.find(Var);
    if (Other == Else.Integers.end())
      continue;
    const Value &Second = Other->second;
    const auto IsPlain = [&](const Value &Arm, const Site &At) {
      return Arm.Needs.empty() && (!Arm.Modular || At.fits(Arm.Is, *Var->Ty));
    };
    if (First.Is == Second.Is && First.Needs == Second.Needs && First.Modular == Second.Modular)
      Into.Integers[Var] = First;
    else if (Selects && IsPlain(First, Then) && IsPlain(Second, Else))
      Into.Integers[Var] = {select(Test.IfTrue.Value, First.Is, Second.Is)};
  }
}

} // namespace

NodeRef Walker::visitChild(const NodeRef &N, unsigned Index) {
  Position.push_back(Index);
  NodeRef Result = Index < N->Children.size() ? visit(N->child(Index)) : nullptr;
  Position.pop_back();
  return Result;
}

NodeRef Walker::visitChildren(const NodeRef &N) {
  Nodes Children;
  for (unsigned Index = 0; Index < N->Children.size(); ++Index)
    Children.push_back(visitChild(N, Index));
  return withChildren(N, std::move(Children));
}

NodeRef Walker::visitUnder(const NodeRef &N, unsigned Index, const Outcomes &Test, bool Taken) {
  const Formula &Holds = Taken ? Test.IfTrue : Test.IfFalse;
  if (Holds.isFalse())
    return Index < N->Children.size() ? N->child(Index) : nullptr;
  if (!Test.Exact || !Holds.isTrue()) {
    Here.Tests = std::move(Here.Tests) && Holds;
    Here.Certain = false;
    Here.Exact &= Test.Exact;
  }
  return visitChild(N, Index);
}

NodeRef Walker::descendChoice(const NodeRef &N) {
  Nodes Children = {visitChild(N, 0)};
  const Outcomes Test = outcomesOf(Children[0], Here);
  const Site Before = Here;
  for (unsigned Index = 1; Index < N->Children.size(); ++Index) {
    Children.push_back(visitUnder(N, Index, Test, Index == 1 && N->Operator != Op::Or));
    Here = Before;
  }
  return withChildren(N, std::move(Children));
}

void Walker::forget(const NodeRef &Code) {
  if (Code && !(Here.Integers.empty() && Here.Pointers.empty()))
    forgetAll(reassignedIn(Code), Here);
}

void Walker::skip(const NodeRef &Statement) {
  forget(Statement);
  const Footprint Code = footprintOf(Statement);
  if (Code.Break || Code.Continue || Code.Exit || Code.Does.MayLeave)
    Here.Certain = Here.Exact = false;
}

void Walker::bind(const VariableRef &Var, const NodeRef &Expression) {
  const bool Reassigned = Here.Nest->Reassigned.contains(Var);
  const bool Tracked = Expression && (Var->Reference || !Var->Escapes) && !Var->Ty->Volatile &&
                       !(Reassigned && Here.Nest->HasLabels);
  std::optional<Location> Target;
  std::optional<Value> Integer;
  if (Tracked && Var->Reference)
    Target = locate(Expression, Here);
  else if (Tracked && Var->Ty->is(TypeKind::Pointer))
    Target = locateTarget(Expression, Here);
  else if (Tracked && Var->Ty->is(TypeKind::Integer))
    Integer = residueOf(Expression, Here);
  Here.Integers.erase(Var);
  Here.Pointers.erase(Var);
  if (Target)
    Here.Pointers[Var] = *Target;
  // A variable that keeps its first value is a better leaf than an unknown.
  if (Integer && (Reassigned || !Integer->Is.anyLeaf(isUnknown)))
    Here.Integers[Var] = *Integer;
}

NodeRef Walker::descendSimple(const NodeRef &N) {
  const auto UpdateIn = [](const NodeRef &Statement) {
    const NodeRef Top = Statement->is(Kind::Evaluate) ? bare(Statement->child(0)) : nullptr;
    const bool Updates = Top && (Top->is(Kind::Assign) || Top->is(Kind::Step));
    const VariableRef Var = Updates ? namedVariable(Top->child(0)) : nullptr;
    return Var && !Var->Reference && Var->Ty->isScalar() ? Top : nullptr;
  };
  // The order of stores within one expression is not tracked.
  const NodeRef Update = UpdateIn(N);
  forget(Update ? storedValue(Update) : N->child(0));
  if (footprintOf(N).Does.MayLeave)
    Here.Certain = Here.Exact = false;
  NodeRef Result = visitChildren(N);
  if (Result->is(Kind::Declare))
    bind(Result->Var, Result->child(0));
  else if (const NodeRef Rewritten = UpdateIn(Result))
    bind(namedVariable(Rewritten->child(0)), storedValue(Rewritten));
  return Result;
}

NodeRef Walker::descendIf(const NodeRef &N) {
  forget(N->condition());
  Nodes Children = N->Children;
  Children[0] = visitChild(N, 0);
  if (Children[0])
    skip(Children[0]);
  const Outcomes Test = Children[0] && N->Text.empty() ? outcomesOf(Children[0], Here) : Outcomes();
  const Site Before = Here;
  Children[1] = visitUnder(N, 1, Test, true);
  const Site Then = std::exchange(Here, Before);
  const NodeRef Else = visitUnder(N, 2, Test, false);
  if (Else)
    Children[2] = Else;
  const bool Labels = Here.Nest->HasLabels;
  const NodeRef Result = withChildren(N, Children);
  if (!Labels && (Test.IfFalse.isFalse() || endsInJump(Else))) {
    Here = Then;
  } else if (Labels || !(Test.IfTrue.isFalse() || endsInJump(Children[1]))) {
    const Site Otherwise = std::exchange(Here, Before);
    skip(Result);
    if (!Labels)
      merge(Here, Then, Otherwise, Test);
  }
  return Result;
}

NodeRef Walker::descendLoop(const NodeRef &N) {
  const auto Values = rangeOf(N, Here);
  Nodes Children = {visitChild(N, 0)};
  forget(N);
  const Site Before = Here;
  Here.Certain &= N->Loop->Form != LoopForm::Do;
  Children.push_back(visitChild(N, 1));
  Here.Certain = Here.Exact = false;
  Children.push_back(visitChild(N, 2));
  if (Values)
    Here = inside(N, *Values, Before);
  Children.push_back(visitChild(N, 3));
  Here = Before;
  skip(N);
  return withChildren(N, std::move(Children));
}

NodeRef Walker::descendUnknown(const NodeRef &N) {
  skip(N);
  const Site Before = Here;
  Nodes Children;
  for (unsigned Index = 0; Index < N->Children.size(); ++Index) {
    Here.Certain = Here.Exact = false;
    const NodeRef &Child = N->child(Index);
    // Each statement of a switch may be entered from its head.
    if (Child && N->is(Kind::Switch) && Child->is(Kind::Block)) {
      Position.push_back(Index);
      Children.push_back(descendUnknown(Child));
      Position.pop_back();
    } else {
      Children.push_back(visitChild(N, Index));
    }
    Here = Before;
  }
  return withChildren(N, std::move(Children));
}

NodeRef Walker::descend(const NodeRef &N) {
  switch (N->Is) {
  case Kind::Lambda:
    return N;
  case Kind::Access:
    return withChild(N, 0, visitChild(N, 0));
  case Kind::Conditional:
    return descendChoice(N);
  case Kind::Binary:
    return N->Operator == Op::And || N->Operator == Op::Or ? descendChoice(N) : visitChildren(N);
  case Kind::Evaluate:
  case Kind::Declare:
    return descendSimple(N);
  case Kind::If:
    return descendIf(N);
  case Kind::Loop:
    return descendLoop(N);
  case Kind::Opaque:
    // Generated patterns evaluate all their children.
    return N->Synthetic ? visitChildren(N) : descendUnknown(N);
  case Kind::Switch:
  case Kind::Label:
  case Kind::Break:
  case Kind::Continue:
  case Kind::Return:
  case Kind::Goto:
    return descendUnknown(N);
  default:
    return visitChildren(N);
  }
}

NodeRef storedValue(const NodeRef &Update) {
  if (Update->is(Kind::Assign, Op::None))
    return Update->child(1);
  const NodeRef Operand = Update->is(Kind::Step) ? literal(1) : Update->child(1);
  return convert(Update->Ty, binary(Update->Operator, load(Update->child(0)), Operand));
}

NodeRef nodeAt(NodeRef Root, llvm::ArrayRef<unsigned> Position) {
  for (const unsigned Index : Position)
    Root = Root->child(Index);
  return Root;
}

NodeRef replacedAt(const NodeRef &Root, llvm::ArrayRef<unsigned> Position,
                   const NodeRef &Statement) {
  if (Position.empty())
    return Statement;
  const NodeRef Result = withChild(
      Root, Position[0], replacedAt(Root->child(Position[0]), Position.drop_front(), Statement));
  return Position.size() == 1 && Result->is(Kind::Block) && !Result->Flat ? block(Result->Children)
                                                                          : Result;
}

Site inside(const NodeRef &Loop, const Range &Values, Site Before) {
  forgetAll(reassignedIn(Loop), Before);
  const Footprint Body = footprintOf(Loop->body());
  Before.Exact &= !Body.Break && !Body.Exit && !Body.Does.MayLeave;
  Before.Loops.push_back(Values);
  return Before;
}

Site siteAt(const NodeRef &Root, const Path &Position, Site Start) {
  std::optional<Site> Found;
  Walker(Start, [&](const NodeRef &N, Walker &Walk) {
    if (Walk.Position == Position)
      Found = Walk.Here;
    if (Found || !N->isStatement())
      return N;
    const bool OnTheWay = std::ranges::equal(
        Walk.Position, llvm::ArrayRef(Position).take_front(Walk.Position.size()));
    if (OnTheWay || !N->is(Kind::Loop))
      return Walk.descend(N);
    Walk.skip(N);
    return N;
  }).visit(Root);
  if (Found)
    return *Found;
  // The place is in an arm that cannot be taken.
  Start.Certain = Start.Exact = false;
  return Start;
}

} // namespace loopwright::analysis
