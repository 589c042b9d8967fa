// Prints expressions from their structure.
#include "emit/Printer.h"
#include "emit/TypeNames.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "ir/Written.h"

namespace loopwright::emit {

using namespace ir;

void Printer::expression(const NodeRef &Expression) {
  const NodeRef &N = written(Expression);
  if (!Describing && Expression->Ty && Expression->Ty->is(TypeKind::Exact))
    refuse(Reason::Internal, N, "an exact integer has reached the printer");
  if (!Describing && N->Inaccessible && N->Getter.empty())
    refuse(Reason::UnknownAccess, N, "'" + describe(N) + "' cannot be named at the loop");
  Out.separate();
  if (N->is(Kind::Macro))
    invocation(*N);
  else if (N->Spelled && !N->Inaccessible && !N->is(Kind::Name))
    spelled(N);
  else
    structure(N);
}

void Printer::structure(const NodeRef &N) {
  switch (N->Is) {
  case Kind::Literal:
    return literal(N);
  case Kind::Name: {
    const std::string Name = Known.use(N);
    // The user may have qualified this use in another way.
    const bool Verbatim = N->Spelled && N->Spelled->Slots.empty() && !N->Var->Generated;
    return Verbatim ? spelled(N) : Out.write(Name);
  }
  case Kind::Paren:
    return enclosed(N->child(0), true);
  case Kind::Unary:
    Out.write(symbolOf(N->Operator));
    return operand(*N, 0);
  case Kind::Binary:
    return binary(*N);
  case Kind::Assign:
    operand(*N, 0);
    Out.write(" " + symbolOf(N->Operator).str() + "= ");
    return operand(*N, 1);
  case Kind::Step: {
    const char *Symbol = N->Operator == Op::Add ? "++" : "--";
    Out.write(N->Postfix ? "" : Symbol);
    operand(*N, 0);
    return Out.write(N->Postfix ? Symbol : "");
  }
  case Kind::Conditional:
    for (const std::size_t Index : {0U, 1U}) {
      operand(*N, Index);
      space(Index == 0 ? 0 : 1);
      Out.write(Index == 0 ? "? " : ": ");
    }
    return operand(*N, 2);
  case Kind::Cast:
    return cast(N);
  case Kind::Subscript:
    if (N->Checked) {
      selectFrom(N->child(0), false);
      return list("at(", N->child(1), ")");
    }
    operand(*N, 0);
    return list("[", N->child(1), "]");
  case Kind::Member:
    selectFrom(N->child(0), N->Arrow);
    return Out.write(N->Inaccessible && !N->Getter.empty() ? N->Getter + "()" : N->Text);
  case Kind::Size:
  case Kind::Data:
    selectFrom(N->child(0), false);
    return Out.write(N->is(Kind::Size) ? "size()" : "data()");
  case Kind::Call:
    return call(*N);
  case Kind::InitList:
    return list("{", N->Children, "}");
  default:
    if (!Describing)
      refuse(Reason::InMacro, N, "this code comes from a macro and cannot be written without it");
    Out.write("...");
  }
}

void Printer::enclosed(const NodeRef &N, bool Parentheses) {
  if (!Parentheses)
    return expression(N);
  Out.write("(");
  ++Depth;
  expression(N);
  --Depth;
  Out.write(")");
}

void Printer::atLeast(Precedence Level, const NodeRef &N) {
  enclosed(N, precedenceOf(N, Language) < Level);
}

void Printer::operand(const Node &Parent, std::size_t Index) {
  enclosed(Parent.child(Index), operandNeedsParentheses(Parent, Index, Language));
}

void Printer::list(llvm::StringRef Open, llvm::ArrayRef<NodeRef> Items, llvm::StringRef Close) {
  Out.write(Open);
  ++Depth;
  for (const NodeRef &Item : Items) {
    if (&Item != Items.begin()) {
      Out.write(",");
      space();
    }
    atLeast(Precedence::Assignment, Item);
  }
  --Depth;
  Out.write(Close);
}

void Printer::space(unsigned Rank) {
  constexpr unsigned Ranks = 16;
  if (MayWrap)
    Out.space((Depth * Ranks) + Rank);
  else
    Out.write(" ");
}

void Printer::literal(const NodeRef &N) {
  if (N->Synthetic && N->Ty->is(TypeKind::Bool) && Language.Cxx)
    return Out.write(N->Value == 0 ? "false" : "true");
  if (Describing || !literalNeedsCast(*N))
    return Out.writeLines(N->Text.empty() && N->Value ? toString(*N->Value) : N->Text, nullptr,
                          false);
  const CastText Cast = castText(N, intType(), Language);
  Out.write(Cast.Before + N->Text + Cast.After);
}

void Printer::binary(const Node &N) {
  const std::string Symbol = symbolOf(N.Operator).str();
  if (isExactOnly(N.Operator)) {
    if (!Describing)
      refuse(Reason::Internal, N.child(0), "'" + Symbol + "' has reached the printer");
    return list(Symbol + "(", N.Children, ")");
  }
  operand(N, 0);
  Out.write(N.Operator == Op::Comma ? Symbol : " " + Symbol);
  if (isLogical(N.Operator) || N.Operator == Op::Comma)
    space(N.Operator == Op::And ? 2 : 1);
  else
    Out.write(" ");
  operand(N, 1);
}

void Printer::cast(const NodeRef &N) {
  const NodeRef &Operand = N->child(0);
  if (Describing && (N->Ty->Prefix.empty() || N->Ty->is(TypeKind::Exact)))
    return atLeast(Precedence::Unary, Operand);
  const CastText Cast = castText(N, Operand->Ty, Language);
  if (!Cast.After.empty())
    return list(Cast.Before, Operand, Cast.After);
  Out.write(Cast.Before);
  operand(*N, 0);
}

void Printer::selectFrom(const NodeRef &Base, bool Arrow) {
  const Node &Object = *written(Base);
  if (Object.is(Kind::Unary, Arrow ? Op::AddressOf : Op::Dereference))
    return selectFrom(Object.child(0), !Arrow);
  const bool Anonymous = Object.is(Kind::Member) && Object.Text.empty();
  if (Anonymous)
    return selectFrom(Object.child(0), Object.Arrow);
  atLeast(Precedence::Postfix, Base);
  Out.write(Arrow ? "->" : ".");
}

void Printer::call(const Node &N) {
  const NodeRef Object = N.Children.empty() ? nullptr : N.child(0);
  const auto Arguments = llvm::ArrayRef(N.Children).drop_front(N.Children.empty() ? 0 : 1);
  const std::string &Name = N.Callee->Name;
  const bool Indexes = Name == "operator[]";
  if (Object && !N.Arrow && (Indexes || Name == "operator()")) {
    atLeast(Precedence::Postfix, Object);
    return list(Indexes ? "[" : "(", Arguments, Indexes ? "]" : ")");
  }
  if (Object)
    selectFrom(Object, N.Arrow);
  list(Name + "(", Arguments, ")");
}

} // namespace loopwright::emit
