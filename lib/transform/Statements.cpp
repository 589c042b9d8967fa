#include "transform/Statements.h"

#include "analysis/Footprint.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

bool isPreprocessorLine(const NodeRef &N) {
  return N->is(Kind::Trivia) && llvm::any_of(llvm::split(N->Text, '\n'), [](llvm::StringRef Line) {
           return Line.ltrim().starts_with("#") || Line.contains("_Pragma");
         });
}

bool isTrivia(const NodeRef &N) { return N->is(Kind::Trivia); }

} // namespace

bool mayDeclare(const Nodes &Statements) {
  return llvm::any_of(Statements, [](const NodeRef &Statement) {
    if (!Statement)
      return false;
    const bool Transparent = Statement->is(Kind::Macro) || Statement->is(Kind::Label) ||
                             (Statement->is(Kind::Block) && Statement->Flat);
    if (Transparent)
      return mayDeclare(Statement->Children);
    return Statement->is(Kind::Declare) || isPreprocessorLine(Statement) ||
           (Statement->is(Kind::Opaque) && Statement->isStatement());
  });
}

bool mayBeEntered(const NodeRef &Statement, bool InSwitch) {
  if (!Statement)
    return false;
  if (Statement->is(Kind::Label) || !Statement->Unique.empty() ||
      (InSwitch && Statement->is(Kind::Opaque) && Statement->isStatement()))
    return true;
  return llvm::any_of(Statement->Children, [&](const NodeRef &Child) {
    return mayBeEntered(Child, InSwitch && !Statement->is(Kind::Switch));
  });
}

bool holdsPreprocessorLine(const NodeRef &Statement) {
  return find(Statement, [](const NodeRef &N) {
           return N->Does.HiddenText || isPreprocessorLine(N);
         }) != nullptr;
}

bool alwaysJumps(const NodeRef &Statement) {
  if (!Statement)
    return false;
  switch (Statement->Is) {
  case Kind::Break:
  case Kind::Continue:
  case Kind::Return:
  case Kind::Goto:
    return true;
  case Kind::If:
    return Statement->Children.size() > 2 && alwaysJumps(Statement->child(1)) &&
           alwaysJumps(Statement->child(2));
  case Kind::Block:
    for (const NodeRef &Last : llvm::reverse(Statement->Children))
      if (Last && (!isTrivia(Last) || isPreprocessorLine(Last)))
        return alwaysJumps(Last);
    return false;
  default:
    return false;
  }
}

bool isEmpty(const NodeRef &Statement) {
  if (!Statement)
    return true;
  if (Statement->is(Kind::Block) || Statement->is(Kind::Evaluate))
    return llvm::all_of(Statement->Children, isEmpty);
  return isTrivia(Statement) && !holdsPreprocessorLine(Statement);
}

Nodes contentsOf(const NodeRef &Statement) {
  const bool Braced = Statement && Statement->is(Kind::Block) && !Statement->Flat;
  return sequence(Braced ? Statement->Children : Nodes{Statement})->Children;
}

NodeRef unbraced(const NodeRef &Statement) {
  if (!Statement)
    return sequence({});
  if (!Statement->is(Kind::Block))
    return mayDeclare({Statement}) ? block({Statement}) : Statement;
  if (mayDeclare(Statement->Children))
    return Statement->Flat ? block({Statement}) : Statement;
  // A comment after the opening brace would otherwise join the statement before.
  Nodes Statements = Statement->Children;
  if (!Statements.empty() && Statements.front() && Statements.front()->Trailing) {
    Node Comment = *Statements.front();
    Comment.Trailing = false;
    Statements.front() = make(std::move(Comment));
  }
  return sequence(std::move(Statements));
}

NodeRef single(const NodeRef &Statement) {
  if (!Statement)
    return block({});
  if (!Statement->is(Kind::Block) || !Statement->Flat)
    return Statement;
  const Nodes &Inside = Statement->Children;
  const bool Alone = Inside.size() == 1 && !isTrivia(Inside.front()) && !mayDeclare(Inside);
  return Alone ? single(Inside.front()) : block({Statement});
}

NodeRef withStatements(const NodeRef &Block, Nodes Statements) {
  if (Statements == Block->Children)
    return Block;
  return withChildren(Block, sequence(std::move(Statements))->Children);
}

NodeRef sideEffectsOf(const NodeRef &Expression) {
  if (!Expression || analysis::isPure(Expression))
    return nullptr;
  const NodeRef N = bareValue(Expression);
  if (N->is(Kind::Binary, Op::Comma)) {
    const NodeRef First = sideEffectsOf(N->child(0));
    const NodeRef Second = sideEffectsOf(N->child(1));
    if (First && Second)
      return binary(Op::Comma, First, Second);
    return First ? First : Second;
  }
  if (N->is(Kind::Assign) || N->is(Kind::Step) || N->Ty->is(TypeKind::Void))
    return Expression->is(Kind::Macro) ? Expression : N;
  return cast(voidType(), Expression);
}

NodeRef discard(const NodeRef &Expression) {
  const NodeRef Effects = sideEffectsOf(Expression);
  return Effects ? evaluate(Effects) : sequence({});
}

NodeRef markUsed(const VariableRef &Var) { return evaluate(cast(voidType(), name(Var))); }

NodeRef duplicate(const NodeRef &Statement) {
  Substitution Labels;
  forEach(Statement, [&](const NodeRef &N) {
    if (!N->Unique.empty())
      refuse(Reason::NotCopyable, N, "the loop cannot be copied: it holds " + N->Unique);
    if (N->is(Kind::Label))
      Labels.Renames[N->Var] = cloneVariable(*N->Var, N->Var->Name);
  });
  return Labels.Renames.empty() ? Statement : substitute(Statement, Labels);
}

} // namespace loopwright::transform
