#include "analysis/Premises.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

bool holdsItsParts(const Type &Ty) {
  return !Ty.is(TypeKind::Pointer) &&
         (!Ty.is(TypeKind::Container) || Ty.Storage == Elements::Inline);
}

/// Whether the expression is pure, and Allows each variable that it names and object that it reads.
bool dependsOnlyOn(const NodeRef &N, Predicate AllowsName, Predicate AllowsRead) {
  if (!N)
    return true;
  const auto Allowed = [&](const NodeRef &Part) {
    return dependsOnlyOn(Part, AllowsName, AllowsRead);
  };
  if (N->isStatement() || N->Does.any() || N->Checked || N->Ty->Volatile || N->is(Kind::Assign) ||
      N->is(Kind::Step) || N->is(Kind::Lambda))
    return false;
  if (N->is(Kind::Name))
    return AllowsName(N);
  // The survey has shown that what an accessor reads on the way to its element stays the same.
  if (N->is(Kind::Access))
    return bare(N)->is(Kind::Call) ? llvm::all_of(bare(N)->Children, Allowed)
                                   : Allowed(N->child(0));
  if (const NodeRef Object = objectReadBy(N); Object && !AllowsRead(Object))
    return false;
  if (N->is(Kind::Call) && (N->Callee->Summary ? !Allowed(inlined(N)) : N->Callee->Does.any()))
    return false;
  return llvm::all_of(N->Children, Allowed);
}

bool mayFault(const NodeRef &N) {
  if (N->is(Kind::Unary, Op::Negate))
    return N->Ty->isIntegral() && !N->Ty->Wraps;
  if (N->is(Kind::Cast))
    return N->child(0)->Ty->is(TypeKind::Floating) && N->Ty->isIntegral();
  if (!N->is(Kind::Binary))
    return N->is(Kind::Opaque) || N->is(Kind::Call) || N->is(Kind::Subscript);
  if (N->Ty->is(TypeKind::Floating) || constantValue(N))
    return false;
  const auto By = constantValue(N->child(1));
  switch (N->Operator) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    return !N->Ty->Wraps;
  case Op::Div:
  case Op::Rem:
    return !By || *By <= 0;
  case Op::Shl:
  case Op::Shr:
    return !By || (N->Operator == Op::Shl && !N->Ty->Wraps);
  default:
    return false;
  }
}

} // namespace

bool ByMeaning::operator()(const NodeRef &A, const NodeRef &B) const { return compare(A, B) < 0; }

VariableRef wholeVariable(const NodeRef &Lvalue) {
  NodeRef At = bare(Lvalue);
  while ((At->is(Kind::Member) || At->is(Kind::Subscript)) && holdsItsParts(*At->child(0)->Ty))
    At = bare(At->child(0));
  return namedVariable(At);
}

bool isInMemory(const NodeRef &Lvalue) {
  const VariableRef Var = wholeVariable(Lvalue);
  return !Var || Var->Escapes ||
         find(Lvalue, [](const NodeRef &Part) { return Part->Irregular; }) != nullptr;
}

NodeRef objectReadBy(const NodeRef &N) {
  if (N->is(Kind::Load))
    return N->child(0);
  const bool Asks = N->is(Kind::Size) || N->is(Kind::Data) || N->is(Kind::Subscript);
  const bool Separate =
      Asks && N->child(0)->Ty->is(TypeKind::Container) && !holdsItsParts(*N->child(0)->Ty);
  return Separate ? N->child(0) : nullptr;
}

Variables reassignedIn(const NodeRef &Code) {
  const NodeRef WithoutDeclarations = rewriteUp(
      Code, [](const NodeRef &N) { return N->is(Kind::Declare) ? evaluate(N->child(0)) : N; });
  Variables Written = footprintOf(WithoutDeclarations).Written;
  // Storing through a reference leaves it bound to the same object.
  Written.remove_if([](const VariableRef &Var) { return Var->Reference; });
  return Written;
}

void Premises::observe(const NodeRef &Tree) {
  Declared = footprintOf(Tree).Declared;
  Reassigned = reassignedIn(Tree);
  Varying.set_union(Declared);
  Varying.set_union(Reassigned);
  HasLabels = find(Tree, [](const NodeRef &N) {
                return N->is(Kind::Label) || (N->Text == "case" && !N->Unique.empty());
              }) != nullptr;
}

bool Premises::isInvariant(const NodeRef &Expression) const {
  return dependsOnlyOn(
      Expression,
      [&](const NodeRef &Name) {
        return !Declared.contains(Name->Var) &&
               (Name->Var->Escapes || !Varying.contains(Name->Var));
      },
      [&](const NodeRef &Object) { return !isInMemory(Object) || Stable.contains(Object); });
}

bool Premises::isInvariant(const Poly &P) const {
  return !P.anyLeaf([&](const NodeRef &Leaf) { return !isInvariant(Leaf); });
}

bool Premises::isSteady(const NodeRef &Expression, const Variables &Counters) const {
  return dependsOnlyOn(
      Expression,
      [&](const NodeRef &Name) {
        return Name->Var->Escapes || Counters.contains(Name->Var) ||
               !Reassigned.contains(Name->Var);
      },
      [&](const NodeRef &Object) {
        return !isInMemory(Object) || Stable.contains(Object) ||
               (Object->is(Kind::Access) && !Object->Accessed->Written);
      });
}

std::optional<std::vector<Poly>> Premises::conditionsToEvaluate(const NodeRef &Expression) const {
  std::vector<Poly> Conditions;
  const auto IsReached = [&](const NodeRef &N) {
    const auto Entry = Reached.find(N);
    if (Entry != Reached.end())
      llvm::append_range(Conditions, Entry->second);
    return Entry != Reached.end();
  };
  const auto IsSafe = [&](const auto &Self, const NodeRef &Part) -> bool {
    const NodeRef N = bare(Part);
    if (!N || (N->is(Kind::Opaque) && N->Value))
      return true;
    if (N->is(Kind::Unary, Op::AddressOf) && Reached.contains(N))
      return IsReached(N);
    if (N->is(Kind::Call) && N->Callee->Summary)
      return Self(Self, inlined(N));
    if (mayFault(N))
      return IsReached(N);
    if (N->Arrow || N->is(Kind::Unary, Op::Dereference)) {
      const VariableRef Pointer = loadedVariable(N->child(0));
      return (Pointer && Pointer->Name == "this") || IsReached(unary(Op::Dereference, N->child(0)));
    }
    if (const VariableRef Var = loadedVariable(N); N->is(Kind::Load) && Var)
      return !Var->MayBeUninitialized || IsReached(N);
    return llvm::all_of(N->Children, [&](const NodeRef &Child) { return Self(Self, Child); });
  };
  const bool Hidden = find(Expression, [](const NodeRef &N) {
                        return N->Inaccessible && N->Getter.empty();
                      }) != nullptr;
  if (Hidden || !isInvariant(Expression) || !IsSafe(IsSafe, Expression))
    return std::nullopt;
  return Conditions;
}

bool Premises::canEvaluate(const Poly &P) const {
  return !P.anyLeaf([&](const NodeRef &Leaf) { return !conditionsToEvaluate(Leaf); });
}

} // namespace loopwright::analysis
