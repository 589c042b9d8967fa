#include "transform/Accumulators.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

/// A statement that adds to an lvalue or multiplies it, and the operands that it brings in.
struct Update {
  NodeRef Target;
  Op Operator = Op::Add;
  Nodes Operands = {};
};

Op family(Op Operator) { return Operator == Op::Sub ? Op::Add : Operator; }

/// Collects the operands of a sum or product but for one use of the target with a plus sign.
bool takeOperands(const NodeRef &Expression, Update &Into) {
  const NodeRef N = bareValue(Expression);
  if (N->is(Kind::Load) && sameMeaning(N->child(0), Into.Target))
    return true;
  if (N->is(Kind::Call) && N->Callee->Math == "fma" && Into.Operator == Op::Add) {
    Into.Operands.insert(Into.Operands.end(), N->Children.end() - 3, N->Children.end() - 1);
    return takeOperands(N->Children.back(), Into);
  }
  if (!N->is(Kind::Binary) || family(N->Operator) != Into.Operator ||
      !N->Ty->is(TypeKind::Floating))
    return false;
  for (std::size_t Side = 0; Side < (N->Operator == Op::Sub ? 1U : 2U); ++Side)
    if (Update Attempt = Into; takeOperands(N->child(Side), Attempt)) {
      Into = std::move(Attempt);
      Into.Operands.push_back(N->child(1 - Side));
      return true;
    }
  return false;
}

std::optional<Update> updateOf(const NodeRef &Statement) {
  if (!Statement->is(Kind::Evaluate) || isEmpty(Statement))
    return std::nullopt;
  const NodeRef Store = bare(Statement->child(0));
  if (!Store->is(Kind::Assign) || !Store->Ty->is(TypeKind::Floating) ||
      Store->child(0)->Ty->Volatile)
    return std::nullopt;
  for (const Op Operator : {Op::Add, Op::Mul}) {
    Update Found = {Store->child(0), Operator};
    if (family(Store->Operator) == Operator)
      return Update{Store->child(0), Operator, {Store->child(1)}};
    if (Store->Operator == Op::None && takeOperands(Store->child(1), Found))
      return Found;
  }
  return std::nullopt;
}

bool isUpdateOf(const NodeRef &Statement, const NodeRef &Target, Op Operator) {
  const std::optional<Update> Found = updateOf(Statement);
  return Found && Found->Operator == Operator && sameMeaning(Found->Target, Target);
}

bool isExit(const NodeRef &N, const NodeRef &Body) {
  const auto IsTarget = [&](const NodeRef &L) { return L->is(Kind::Label) && L->Var == N->Var; };
  return N->is(Kind::Return) || (N->is(Kind::Goto) && !find(Body, IsTarget));
}

/// The pointer or the object that an access starts from; null if it passes several pointers.
VariableRef rootOf(const NodeRef &Lvalue) {
  const NodeRef N = bare(Lvalue);
  if (N->is(Kind::Name))
    return N->Var;
  if (!N->is(Kind::Subscript) && !N->is(Kind::Member) && !N->is(Kind::Unary, Op::Dereference))
    return nullptr;
  const NodeRef &Base = N->child(0);
  return Base->Ty->is(TypeKind::Pointer) ? loadedVariable(Base) : rootOf(Base);
}

bool areApart(const NodeRef &A, const NodeRef &B, const Context &Ctx) {
  if (!analysis::typesMayAlias(A, B, Ctx.dialect()))
    return true;
  const VariableRef First = rootOf(A);
  const VariableRef Second = rootOf(B);
  if (!First || !Second || First == Second)
    return false;
  // A local pointer may be a copy of a restricted one.
  const auto IsOwnRoot = [](const VariableRef &Var) {
    return Var->Restrict || Var->Argument || Var->Name == "this" ||
           (!Var->Ty->is(TypeKind::Pointer) && !Var->Reference);
  };
  const auto NamesBoth = [&](const std::vector<std::string> &Names) {
    return llvm::is_contained(Names, First->Name) && llvm::is_contained(Names, Second->Name);
  };
  return llvm::any_of(Ctx.Given.Distinct, NamesBoth) ||
         (IsOwnRoot(First) && IsOwnRoot(Second) &&
          (First->Restrict || Second->Restrict || Ctx.Given.AllDistinct));
}

/// Whether the loop always means the same place by this lvalue.
bool staysInPlace(const NodeRef &Lvalue, const PlainLoop &Loop, const Context &Ctx) {
  const NodeRef N = bare(Lvalue);
  if (N->is(Kind::Name))
    return !Loop.Trip.Declared.contains(N->Var);
  if (N->Checked || !rootOf(N))
    return false;
  return llvm::all_of(N->Children, [&](const NodeRef &Part) {
    return Part->Ty->isScalar() ? analysis::isInvariant(Part, Loop.Trip, Ctx.dialect())
                                : staysInPlace(Part, Loop, Ctx);
  });
}

/// Whether only its updates, and the exits, can see the target while the loop runs.
bool isUnobserved(const Update &Wanted, const PlainLoop &Loop, const Context &Ctx) {
  const NodeRef &Target = Wanted.Target;
  const VariableRef Var = namedVariable(Target);
  bool Sealed = false;
  const NodeRef Rest = replace(Loop.trip(), [&](const NodeRef &N) -> NodeRef {
    if (N->is(Kind::Lambda))
      return N;
    if (N->is(Kind::Macro))
      Sealed |= find(N, [&](const NodeRef &Part) {
                  return isExit(Part, Loop.Body) || (!Var && sameMeaning(Part, Target));
                }) != nullptr;
    if (isExit(N, Loop.Body))
      return block({});
    if (!isUpdateOf(N, Target, Wanted.Operator))
      return nullptr;
    Nodes Operands = updateOf(N)->Operands;
    for (NodeRef &Operand : Operands)
      Operand = evaluate(Operand);
    return block(std::move(Operands));
  });
  const analysis::Footprint Others = analysis::footprintOf(Rest);
  // A handler would see only the first accumulator.
  if (Sealed || Others.Does.HiddenText || (Ctx.dialect().Cxx && Others.Does.MayLeave) ||
      !staysInPlace(Target, Loop, Ctx) || Target->Ty->Prefix.empty())
    return false;
  if (Var && (mentions(Rest, Var) || obstacleToRename(Loop.Body, Var)))
    return false;
  if (Var && !Var->Escapes)
    return true;

  Nodes Accesses = Others.Loads;
  llvm::append_range(Accesses, Others.Stores);
  const VariableRef Root = rootOf(Target);
  const bool ThroughPointer = Root->Reference || Root->Ty->is(TypeKind::Pointer);
  if (!Var && !ThroughPointer && mentions(Rest, Root))
    return false;
  for (const analysis::Variables *Named : {&Others.Read, &Others.Written})
    for (const VariableRef &Other : *Named)
      if (ThroughPointer && Other->Escapes && !Other->Reference)
        Accesses.push_back(name(Other));
  Effects Unknown = Others.Does;
  Unknown.SetsErrno = false;
  return !Unknown.any() && llvm::all_of(Accesses, [&](const NodeRef &Access) {
    return areApart(Target, Access, Ctx);
  });
}

NodeRef identity(Op Operator) {
  // Adding +0.0 would turn a sum of -0.0 into +0.0.
  return Operator == Op::Mul ? literal(1) : unary(Op::Negate, pattern(doubleType(), "0.0"));
}

} // namespace

Accumulators::Accumulators(const PlainLoop &Loop, unsigned Copies, Context &Ctx) {
  const unsigned Wanted = Ctx.Given.Accumulators;
  const unsigned Count = Wanted == 0 ? Copies : std::min(Wanted, Copies);
  if ((!Ctx.Given.Reassociate && Wanted == 0) || Count < 2)
    return;
  Nodes Seen;
  forEach(Loop.Body, [&](const NodeRef &N) {
    const std::optional<Update> Found = updateOf(N);
    if (!Found || !staysInPlace(Found->Target, Loop, Ctx) ||
        llvm::any_of(Seen, [&](const NodeRef &Old) { return sameMeaning(Old, Found->Target); }))
      return;
    Seen.push_back(Found->Target);
    if (!isUnobserved(*Found, Loop, Ctx)) {
      Ctx.Remarks.push_back("'" + emit::describe(Found->Target) +
                            "' keeps one accumulator, as something else in the loop may see it");
      return;
    }
    const VariableRef Var = namedVariable(Found->Target);
    Reduction &New = Reductions.emplace_back(Reduction{Found->Target, Found->Operator});
    for (unsigned Index = 1; Index < Count; ++Index)
      New.Others.push_back(newVariable(
          (Var && !Var->Global ? Var->Name : "partial") + toString(Index), Found->Target->Ty));
  });
  if (Seen.empty())
    Ctx.Remarks.emplace_back("the loop has no floating-point sum or product to reassociate");
}

NodeRef Accumulators::declarations() const {
  Nodes Statements;
  for (const Reduction &One : Reductions)
    for (const VariableRef &Var : One.Others)
      Statements.push_back(declare(Var, convert(Var->Ty, identity(One.Operator))));
  return sequence(std::move(Statements));
}

NodeRef Accumulators::total() const {
  Nodes Statements;
  for (const Reduction &One : Reductions) {
    NodeRef Rest;
    for (const VariableRef &Var : One.Others)
      Rest = Rest ? binary(One.Operator, Rest, read(Var)) : read(Var);
    const VariableRef Var = namedVariable(One.Target);
    const NodeRef Store = evaluate(assign(Var ? name(Var) : One.Target, Rest, One.Operator));
    // Where no update has run, the target may not exist, or may belong to another thread.
    const bool Private = Var && !Var->Escapes;
    Statements.push_back(
        Private
            ? Store
            : ifThen(binary(Op::NotEqual, Rest, literal(One.Operator == Op::Mul ? 1 : 0)), Store));
  }
  return sequence(std::move(Statements));
}

NodeRef Accumulators::inCopy(const NodeRef &Body, unsigned Copy) const {
  if (Reductions.empty())
    return Body;
  return replace(Body, [&](const NodeRef &N) -> NodeRef {
    if (N->is(Kind::Lambda))
      return N;
    if (isExit(N, Body))
      return block({total(), N});
    for (const Reduction &One : Reductions) {
      const std::size_t Turn = Copy % (One.Others.size() + 1);
      if (Turn == 0 || !isUpdateOf(N, One.Target, One.Operator))
        continue;
      const VariableRef &Own = One.Others[Turn - 1];
      if (const VariableRef Var = namedVariable(One.Target))
        return substitute(N, {.Renames = {{Var, Own}}});
      return replace(N, [&](const NodeRef &Part) {
        return sameMeaning(Part, One.Target) ? name(Own) : nullptr;
      });
    }
    return nullptr;
  });
}

} // namespace loopwright::transform
