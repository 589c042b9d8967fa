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

bool isCase(const NodeRef &N) { return N->is(Kind::Opaque) && N->Text == "case"; }

bool holdsOpenCase(const NodeRef &N) {
  return N && !N->is(Kind::Switch) && (isCase(N) || llvm::any_of(N->Children, holdsOpenCase));
}

bool isArithmeticOrComparison(const NodeRef &N) {
  return N->is(Kind::Binary) && N->Operator != Op::And && N->Operator != Op::Or;
}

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

bool mayBeEntered(const NodeRef &Statement) {
  const auto IsLabel = [](const NodeRef &N) { return N->is(Kind::Label); };
  return holdsOpenCase(Statement) || find(Statement, IsLabel) != nullptr;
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

bool isTruthOperand(const Node &Parent, std::size_t Index) {
  if (Parent.is(Kind::If) || Parent.is(Kind::Conditional))
    return Index == 0;
  return Parent.is(Kind::Unary, Op::Not) || Parent.is(Kind::Binary, Op::And) ||
         Parent.is(Kind::Binary, Op::Or);
}

bool isDependent(const NodeRef &N) {
  if (N->isStatement())
    return false;
  const llvm::StringRef Name = N->Ty->Canonical;
  return Name.contains("type-parameter-") || Name.contains("<dependent type>") ||
         (N->is(Kind::Opaque) && N->Text == "dependent");
}

bool canEvaluateEarly(const NodeRef &Expression) {
  const NodeRef N = bare(Expression);
  const auto Operands = [&] { return llvm::all_of(N->Children, canEvaluateEarly); };
  if (constantValue(N))
    return true;
  switch (N->Is) {
  case Kind::Literal:
    return true;
  case Kind::Name:
    return !N->Var->Escapes && !N->Var->MayBeUninitialized && !N->Ty->Volatile && N->Ty->isScalar();
  case Kind::Load:
  case Kind::Conditional:
    return Operands();
  case Kind::Cast:
    return !(N->child(0)->Ty->is(TypeKind::Floating) && N->Ty->is(TypeKind::Integer)) && Operands();
  case Kind::Unary:
  case Kind::Binary:
    break;
  default:
    return false;
  }
  switch (N->Operator) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Negate:
    return N->Ty->is(TypeKind::Integer) && N->Ty->Wraps && Operands();
  case Op::Div:
  case Op::Rem:
  case Op::Shr:
    return constantValue(N->child(1)).value_or(0) > 0 && Operands();
  case Op::Shl:
  case Op::Dereference:
    return false;
  default:
    return Operands();
  }
}

NodeRef asWritten(const NodeRef &Expression) {
  NodeRef N = Expression;
  while (N->is(Kind::Cast) && N->Implicit && !N->child(0)->Ty->is(TypeKind::Array))
    N = N->child(0);
  return N;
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
  const bool Sealed =
      find(Expression, [](const NodeRef &Part) {
        return Part->is(Kind::Macro) && !Part->Expansion->Expandable && !analysis::isPure(Part);
      }) != nullptr;
  if (!Sealed && isArithmeticOrComparison(N)) {
    const NodeRef First = sideEffectsOf(N->child(0));
    const NodeRef Second = sideEffectsOf(N->child(1));
    if (First && Second)
      return binary(Op::Comma, First, Second);
    return First ? First : Second;
  }
  if (N->is(Kind::Load) &&
      (bare(N->child(0))->is(Kind::Assign) || bare(N->child(0))->is(Kind::Step)))
    return sideEffectsOf(N->child(0));
  if (N->is(Kind::Assign) || N->is(Kind::Step) || N->Ty->is(TypeKind::Void))
    return Expression->is(Kind::Macro) ? Expression : N;
  return cast(voidType(), Expression);
}

NodeRef discard(const NodeRef &Expression) {
  const NodeRef Effects = sideEffectsOf(Expression);
  return Effects ? evaluate(Effects) : sequence({});
}

NodeRef both(const NodeRef &A, const NodeRef &B) {
  if (!A || !B)
    return A ? A : B;
  // A class may overload the comma.
  const auto Plain = [](const NodeRef &N) { return N->Ty->isScalar() ? N : cast(voidType(), N); };
  return binary(Op::Comma, Plain(A), B);
}

bool isPlainNumber(const NodeRef &Expression) {
  return constantValue(Expression) && !find(Expression, [](const NodeRef &N) {
           return N->is(Kind::Macro) || N->is(Kind::Opaque) ||
                  (N->is(Kind::Literal) && !N->Synthetic && !N->Text.empty() &&
                   !llvm::isDigit(N->Text.front()));
         });
}

NodeRef number(Wide Value, const TypeRef &Ty) {
  const bool Small = Value > minimumOf(*intType()) && Value <= maximumOf(*intType());
  return Small ? literal(Value) : literal(Value, promoted(Ty));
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
