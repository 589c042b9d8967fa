#include "transform/Canonical.h"

#include "analysis/Header.h"
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The one value that a maths function may put in errno, so that the order cannot show; else 0.
char errnoKindOf(const Function &Callee) {
  if (llvm::is_contained({"sqrt", "cos", "acos"}, Callee.Math))
    return 'D';
  return llvm::is_contained({"exp", "exp2", "expm1", "sinh", "cosh", "tanh", "hypot", "erf"},
                            Callee.Math)
             ? 'R'
             : 0;
}

void checkErrno(const NodeRef &Code, char &Seen) {
  forEach(Code, [&](const NodeRef &N) {
    const bool Call = N->is(Kind::Call);
    if (Call && N->Callee->Summary)
      return checkErrno(inlined(N), Seen);
    if (!(Call ? N->Callee->Does : N->Does).SetsErrno)
      return;
    const char Own = Call ? errnoKindOf(*N->Callee) : 0;
    if (!Own || (Seen && Seen != Own))
      refuse(Reason::SideEffect, N,
             "'" + emit::describe(N) +
                 "' may set errno, so its calls keep their order; -fno-math-errno would free them");
    Seen = Own;
  });
}

bool isThis(const NodeRef &Pointer) {
  const VariableRef Var = loadedVariable(Pointer);
  return Var && Var->Name == "this";
}

/// Whether the summary reads memory, beyond one element that it returns and the object's own
/// members on the way there.
bool hidesReads(const NodeRef &Call) {
  NodeRef Meaning = bare(Call->Callee->Summary);
  if (Meaning->is(Kind::Load))
    Meaning = bare(Meaning->child(0));
  const auto ReadsElement = [](const auto &Self, const NodeRef &Code) -> bool {
    return find(Code, [&](const NodeRef &N) {
             if (N->is(Kind::Call) && N->Callee->Summary)
               return Self(Self, N->Callee->Summary);
             return N->is(Kind::Load) && N->Ty->isArithmetic() && find(N, [](const NodeRef &Part) {
                      return Part->is(Kind::Subscript) || Part->is(Kind::Call) ||
                             (Part->is(Kind::Unary, Op::Dereference) && !isThis(Part->child(0)));
                    });
           }) != nullptr;
  };
  if (Meaning->is(Kind::Call) && Meaning->Callee->Summary && hidesReads(Meaning))
    return true;
  return ReadsElement(ReadsElement, Meaning);
}

NodeRef withVisibleReads(const NodeRef &Code) {
  return rewriteUp(Code, [](const NodeRef &N) {
    if (!N->is(Kind::Call) || !N->Callee->Summary || !hidesReads(N))
      return N;
    if (!llvm::all_of(N->Children, [](const NodeRef &Part) { return !Part || isPure(Part); }))
      refuse(Reason::SideEffect, N, "an argument of '" + N->Callee->Name + "' has a side effect");
    return withVisibleReads(inlined(N));
  });
}

NodeRef asBlock(const NodeRef &Statement);

/// `while (i < n) { ...; i++; }` as a `for` loop, or null.
NodeRef asForLoop(const NodeRef &Loop) {
  Nodes Body = statementsOf(Loop->body());
  const auto Last =
      llvm::find_if(llvm::reverse(Body), [](const NodeRef &N) { return !N->is(Kind::Trivia); });
  if (Last == Body.rend() || !(*Last)->is(Kind::Evaluate) || !(*Last)->child(0) ||
      footprintOf(Loop->body()).Continue)
    return nullptr;
  const NodeRef Increment = (*Last)->child(0);
  Body.erase(std::next(Last).base());
  LoopInfo Info = *Loop->Loop;
  Info.Form = LoopForm::For;
  const NodeRef Result = loop(nullptr, Loop->condition(), Increment, block(Body), Info);
  const auto Form = headerOf(Result);
  return Form && Form->OtherIncrements.empty() && Form->Step ? Result : nullptr;
}

/// `for (i = n; i-- > 0;) body` or `while (n--) body` as a loop that steps after a body which sees
/// one less, followed by the step of the test that fails; or null.
NodeRef asCountdown(const NodeRef &Loop) {
  const auto Test = Loop->condition() ? comparisonOf(Loop->condition()) : std::nullopt;
  const NodeRef Step = Test ? bareValue(Test->Left) : nullptr;
  const VariableRef Var = Step && Step->is(Kind::Step, Op::Sub) && Step->Postfix
                              ? namedVariable(Step->child(0))
                              : nullptr;
  if (!Var || !Var->Ty->is(TypeKind::Integer) || Var->Escapes || mentions(Test->Right, Var) ||
      obstacleToValue(Loop->body(), Var) || footprintOf(Loop->body()).Break)
    return nullptr;
  LoopInfo Info = *Loop->Loop;
  Info.Form = LoopForm::For;
  const NodeRef Seen = cast(Var->Ty, binary(Op::Sub, read(Var), literal(1)));
  const NodeRef Counted = loop(Loop->init(), binary(Test->Operator, read(Var), Test->Right), Step,
                               substitute(Loop->body(), {.Values = {{Var, Seen}}}), Info);
  return footprintOf(Loop->init()).Declared.contains(Var) ? Counted
                                                          : sequence({Counted, evaluate(Step)});
}

NodeRef structuredLoop(const NodeRef &Loop) {
  const auto Form = headerOf(Loop);
  const NodeRef Plain = Form ? withoutContinue(Loop->body()) : nullptr;
  if (!Plain)
    return withBody(Loop, asBlock(Loop->body()));
  Nodes Body = statementsOf(Plain);
  const auto IsHidden = [&](const NodeRef &Other) {
    return mentions(Other, Form->Counter) || llvm::any_of(Body, [&](const NodeRef &N) {
             return N->is(Kind::Declare) && find(Other, [&](const NodeRef &Part) {
                      return Part->is(Kind::Name) && Part->Var->Name == N->Var->Name;
                    });
           });
  };
  if ((Form->OtherInits.empty() && Form->OtherIncrements.empty()) || !Form->Start ||
      llvm::any_of(Form->OtherIncrements, IsHidden))
    return withBody(Loop, asBlock(Plain));
  for (const NodeRef &Other : Form->OtherIncrements)
    Body.push_back(evaluate(Other));
  const NodeRef Init = Form->DeclaresCounter ? declare(Form->Counter, Form->Start)
                                             : evaluate(assign(name(Form->Counter), Form->Start));
  const NodeRef Step =
      Form->Step ? advance(name(Form->Counter), *Form->Step)
                 : assign(name(Form->Counter), Form->Stride, Form->Subtracts ? Op::Sub : Op::Add);
  Nodes Statements;
  for (const NodeRef &Other : Form->OtherInits)
    Statements.push_back(Other->is(Kind::Declare) ? declare(Other->Var, Other->child(0)) : Other);
  Statements.push_back(withChildren(Loop, {Init, Loop->condition(), Step, asBlock(block(Body))}));
  const bool Declares =
      llvm::any_of(Statements, [](const NodeRef &N) { return N->is(Kind::Declare); });
  return Declares ? block(Statements) : sequence(Statements);
}

/// Moves `i = 0;` into the header of the loop after it, which has no init.
void adoptInit(Nodes &Statements) {
  const NodeRef Loop = Statements.back();
  const auto Form = Loop->is(Kind::Loop) && !Loop->init() ? headerOf(Loop) : std::nullopt;
  for (std::size_t Index = Statements.size() - 1; Form && Index-- > 0;) {
    const NodeRef Before = Statements[Index];
    const NodeRef Top = Before->is(Kind::Evaluate) ? bare(Before->child(0)) : nullptr;
    const bool Declares = Before->is(Kind::Declare) && Before->Var == Form->Counter;
    const bool Assigns =
        Top && Top->is(Kind::Assign, Op::None) && namedVariable(Top->child(0)) == Form->Counter;
    const NodeRef Start = Declares ? Before->child(0) : Assigns ? Top->child(1) : nullptr;
    if (Start && (Index + 2 == Statements.size() || constantValue(Start))) {
      Statements[Index] = Declares ? declare(Form->Counter) : sequence({});
      Statements.back() = withChild(Loop, 0, evaluate(assign(name(Form->Counter), Start)));
    }
    if (Declares || mentions(Before, Form->Counter))
      return;
  }
}

/// `a = b = 0;` and `a = 0, b = 0;` as two statements, and loops as `for` loops; or null.
NodeRef plainerForm(const NodeRef &Statement) {
  if (Statement->is(Kind::Loop)) {
    if (Statement->Loop->Form > LoopForm::While || Statement->increment())
      return nullptr;
    const NodeRef Countdown = asCountdown(Statement);
    return Countdown || Statement->init() ? Countdown : asForLoop(Statement);
  }
  const NodeRef Top = Statement->is(Kind::Evaluate) ? Statement->child(0) : nullptr;
  if (Top && Top->is(Kind::Binary, Op::Comma))
    return sequence({evaluate(Top->child(0)), evaluate(Top->child(1))});
  const NodeRef Inner = Top && Top->is(Kind::Assign, Op::None) ? bareValue(Top->child(1)) : nullptr;
  const NodeRef First = Inner && Inner->is(Kind::Load) ? bare(Inner->child(0)) : Inner;
  const VariableRef Var =
      First && First->is(Kind::Assign) ? namedVariable(First->child(0)) : nullptr;
  if (!Var || !Var->Ty->isArithmetic() || !isPure(Top->child(0)) || mentions(Top->child(0), Var))
    return nullptr;
  return sequence({evaluate(First), evaluate(assign(Top->child(0), read(Var)))});
}

void append(const NodeRef &Statement, Nodes &Statements) {
  const NodeRef Meaning = Statement->is(Kind::Macro) ? Statement->child(0) : nullptr;
  if (Meaning && Statement->Expansion->Expandable &&
      (Meaning->is(Kind::Declare) || (Meaning->is(Kind::Loop) && headerOf(Meaning))))
    return append(Meaning, Statements);
  if (const NodeRef Plainer = plainerForm(Statement))
    return append(Plainer, Statements);
  if (Statement->is(Kind::Block) && Statement->Flat) {
    for (const NodeRef &Each : statementsOf(Statement))
      append(Each->is(Kind::Declare) && Statement->Spelled ? declare(Each->Var, Each->child(0))
                                                           : Each,
             Statements);
  } else if (Statement->is(Kind::Loop)) {
    const NodeRef Result = structuredLoop(Statement);
    llvm::append_range(Statements, Result->Flat ? Result->Children : Nodes{Result});
    adoptInit(Statements);
  } else if (Statement->is(Kind::If) && Statement->Text.empty()) {
    Nodes Children = Statement->Children;
    for (NodeRef &Arm : llvm::drop_begin(Children))
      Arm = Arm ? asBlock(Arm) : nullptr;
    Statements.push_back(withChildren(Statement, Children));
  } else {
    Statements.push_back(Statement->is(Kind::Block) ? asBlock(Statement) : Statement);
  }
}

NodeRef asBlock(const NodeRef &Statement) {
  Nodes Statements;
  const bool Braced = Statement->is(Kind::Block) && !Statement->Flat;
  for (const NodeRef &Each : Braced ? Statement->Children : Nodes{Statement})
    append(Each, Statements);
  if (Statements.size() == 1 && Statements[0]->is(Kind::Block))
    return Statements[0];
  return block(std::move(Statements));
}

} // namespace

void checkReorderable(const NodeRef &Tree) {
  const Footprint Code = footprintOf(Tree);
  if (Code.Exit)
    refuse(Reason::EarlyExit, Code.Exit,
           "this leaves the nest, so its iterations keep their order");
  const auto Blocks = [](Effects Does) {
    Does.SetsErrno = false;
    return Does.any();
  };
  if (Blocks(Code.Does)) {
    NodeRef Cause = Tree;
    while (true) {
      const auto Inner = llvm::find_if(Cause->Children, [&](const NodeRef &Child) {
        return Child && Blocks(footprintOf(Child).Does);
      });
      if (Inner == Cause->Children.end())
        break;
      Cause = *Inner;
    }
    const Effects Does = footprintOf(Cause).Does;
    if (Does.HiddenText)
      refuse(Reason::HiddenText, Cause, "text that the flags hide here may depend on the order");
    const std::string What = Cause->Ty ? "'" + emit::describe(Cause) + "'" : "this statement";
    const bool Call = Cause->is(Kind::Call) && !Cause->Callee->Summary;
    refuse(Reason::SideEffect, Cause,
           What +
               (Does.Observable                         ? " may have an observable effect"
                : Does.WritesMemory || Does.ReadsMemory ? " may touch any memory"
                                                        : " may throw or not return") +
               ", so it keeps its place in the order" +
               (Call ? "; if it only computes its result, say assume(pure(" + Cause->Callee->Name +
                           "))"
                     : ""));
  }
  forEach(Tree, [](const NodeRef &N) {
    if (N->is(Kind::Lambda) || N->is(Kind::Label))
      refuse(Reason::Shape, N,
             std::string("a nest with a ") + (N->is(Kind::Label) ? "label" : "lambda") +
                 " is not reordered");
    if (N->is(Kind::Opaque) && N->Text == "declaration")
      refuse(Reason::Shape, N, "a nest with this kind of declaration is not reordered");
    if (N->is(Kind::Loop) && N->Loop->OwnedByPragma)
      refuse(Reason::OwnedByPragma, N, "an OpenMP or OpenACC pragma owns this loop");
    if (N->is(Kind::Declare) && N->Var->Ty->is(TypeKind::Array) && N->Var->Ty->Size == 0)
      refuse(Reason::Shape, N, "a nest that declares a variable-length array is not reordered");
  });
  char Seen = 0;
  checkErrno(Tree, Seen);
}

NodeRef structured(const NodeRef &Tree) {
  Nodes Statements;
  append(withVisibleReads(Tree), Statements);
  return block(std::move(Statements));
}

} // namespace loopwright::transform
