#include "ir/Walk.h"

#include "ir/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::ir {
namespace {

void appendStatements(const Node &Block, Nodes &Statements) {
  for (const NodeRef &Child : Block.Children) {
    if (Child && Child->is(Kind::Block) && Child->Flat)
      appendStatements(*Child, Statements);
    else if (Child)
      Statements.push_back(Child);
  }
}

bool isLvalue(const NodeRef &N) {
  const NodeRef Bare = bare(N);
  if (Bare->is(Kind::Call))
    return Bare->Callee->Summary && isLvalue(Bare->Callee->Summary);
  return Bare->is(Kind::Name) || Bare->is(Kind::Subscript) || Bare->is(Kind::Member) ||
         Bare->is(Kind::Unary, Op::Dereference);
}

/// Takes out the `*&x` and `(&x)->y` that putting an object in the place of `this` leaves.
NodeRef withoutDetour(const NodeRef &N) {
  const bool Follows = N->is(Kind::Unary, Op::Dereference) || N->Arrow;
  if (!Follows || !N->child(0) || !N->child(0)->is(Kind::Unary, Op::AddressOf))
    return N;
  const NodeRef &Object = N->child(0)->child(0);
  if (!N->Arrow)
    return Object;
  Node Copy = *N;
  Copy.Arrow = false;
  Copy.Spelled = nullptr;
  Copy.Children[0] = Object;
  return make(std::move(Copy));
}

NodeRef argumentFor(const Node &Call, const VariableRef &Var) {
  const Function &Callee = *Call.Callee;
  if (Var && Var == Callee.This && Call.child(0))
    return Call.Arrow ? Call.child(0) : unary(Op::AddressOf, Call.child(0));
  for (std::size_t I = 0; I < Callee.Parameters.size(); ++I)
    if (Callee.Parameters[I] == Var)
      return Call.child(Call.Children.size() - Callee.Parameters.size() + I);
  return nullptr;
}

NodeRef withArguments(const NodeRef &N, const Node &Call) {
  const VariableRef Var = N->is(Kind::Load) ? namedVariable(N->child(0)) : N->Var;
  const NodeRef Argument = Var ? argumentFor(Call, Var) : nullptr;
  if (!Argument)
    return withoutDetour(
        mapChildren(N, [&](const NodeRef &Child) { return withArguments(Child, Call); }));
  if (N->is(Kind::Load))
    return Var->Reference && isLvalue(Argument) ? load(Argument) : Argument;
  // A struct that is passed by value: its members are those of the caller's object.
  const bool Copied = Var != Call.Callee->This && bare(Argument)->is(Kind::Load);
  return Copied ? bare(Argument)->child(0) : Argument;
}

} // namespace

void forEach(const NodeRef &Root, llvm::function_ref<void(const NodeRef &)> Visit) {
  if (!Root)
    return;
  Visit(Root);
  for (const NodeRef &Child : Root->Children)
    forEach(Child, Visit);
}

NodeRef find(const NodeRef &Root, Predicate Matches) {
  if (!Root || Matches(Root))
    return Root;
  for (const NodeRef &Child : Root->Children)
    if (NodeRef Found = find(Child, Matches))
      return Found;
  return nullptr;
}

NodeRef mapChildren(const NodeRef &N, Rewriter Rewrite) {
  if (!N)
    return nullptr;
  Nodes Children;
  Children.reserve(N->Children.size());
  for (const NodeRef &Child : N->Children)
    Children.push_back(Child ? Rewrite(Child) : nullptr);
  return withChildren(N, std::move(Children));
}

NodeRef rewriteUp(const NodeRef &Root, Rewriter Rewrite) {
  if (!Root)
    return nullptr;
  return Rewrite(
      mapChildren(Root, [&](const NodeRef &Child) { return rewriteUp(Child, Rewrite); }));
}

NodeRef replace(const NodeRef &Root, Rewriter Replacement) {
  if (!Root)
    return nullptr;
  if (NodeRef Replaced = Replacement(Root))
    return Replaced;
  return mapChildren(Root, [&](const NodeRef &Child) { return replace(Child, Replacement); });
}

NodeRef bare(const NodeRef &N) {
  const NodeRef *At = &N;
  while (*At && ((*At)->is(Kind::Paren) || (*At)->is(Kind::Macro) || (*At)->is(Kind::Access)))
    At = &(*At)->child(0);
  return *At;
}

NodeRef bareValue(const NodeRef &N) {
  NodeRef At = bare(N);
  while (At && At->is(Kind::Cast) && At->Implicit)
    At = bare(At->child(0));
  return At;
}

VariableRef namedVariable(const NodeRef &N) {
  const NodeRef Bare = bare(N);
  return Bare && Bare->is(Kind::Name) ? Bare->Var : nullptr;
}

VariableRef loadedVariable(const NodeRef &N) {
  const NodeRef Bare = bareValue(N);
  return Bare && Bare->is(Kind::Load) ? namedVariable(Bare->child(0)) : nullptr;
}

Nodes statementsOf(const NodeRef &Statement) {
  Nodes Statements;
  if (Statement && Statement->is(Kind::Block))
    appendStatements(*Statement, Statements);
  else if (Statement)
    Statements.push_back(Statement);
  return Statements;
}

bool mentions(const NodeRef &Root, const VariableRef &Var) {
  const bool UsersName = !Var->Generated || Var->Borrowed;
  return find(Root, [&](const NodeRef &N) {
           return (N->is(Kind::Name) && N->Var == Var) ||
                  (UsersName && N->Spelled && llvm::is_contained(N->Spelled->Mentions, Var->Name));
         }) != nullptr;
}

NodeRef inlined(const NodeRef &Call) {
  const NodeRef Bare = bare(Call);
  if (!Bare || !Bare->is(Kind::Call) || !Bare->Callee || !Bare->Callee->Summary ||
      Bare->Children.size() < Bare->Callee->Parameters.size())
    return nullptr;
  return withArguments(Bare->Callee->Summary, *Bare);
}

} // namespace loopwright::ir
