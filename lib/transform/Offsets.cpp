#include "transform/Offsets.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Copies.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::Stepping;

namespace {

Wide magnitude(Wide Value) { return Value < 0 ? -Value : Value; }

/// So many steps without their sign. A named step keeps its name: `2 * STRIDE`.
NodeRef strides(const Stepping &By, unsigned Count) {
  const NodeRef Stride = asWritten(By.Stride);
  if (isPlainNumber(Stride) || constantValue(Stride) != magnitude(*By.Step) ||
      !sameType(promoted(Stride->Ty), intType()))
    return literal(magnitude(*By.Step) * Count);
  return Count == 1 ? Stride : binary(Op::Mul, literal(Count), Stride);
}

Op direction(const Stepping &By) { return *By.Step < 0 ? Op::Sub : Op::Add; }

/// Compilers warn when `p + 1` is tested for null.
bool isTestedForNull(const NodeRef &Code, const VariableRef &Pointer) {
  return find(Code, [&](const NodeRef &N) {
           const bool Tests =
               llvm::is_contained({Op::Equal, Op::NotEqual, Op::And, Op::Or, Op::Not},
                                  N->Operator) ||
               llvm::is_contained({Kind::If, Kind::Conditional, Kind::Loop}, N->Is) ||
               (N->is(Kind::Cast) && N->Ty->is(TypeKind::Bool));
           return Tests && llvm::any_of(N->Children, [&](const NodeRef &Child) {
                    return Child && loadedVariable(Child) == Pointer;
                  });
         }) != nullptr;
}

/// Others is the rest of the header that runs between two copies.
bool canStandStill(const Stepping &By, const NodeRef &Others, const PlainLoop &Loop,
                   unsigned Factor, const Context &Ctx) {
  const VariableRef &Var = By.Var;
  if (By.Step.value_or(0) == 0 || magnitude(*By.Step) * Factor > maximumOf(*intType()) ||
      Var->Escapes || Var->Ty->Volatile || mentions(Others, Var) ||
      !takesValue(Loop.Body, Var, Ctx.dialect()))
    return false;
  if (Loop.mayLeaveEarly() && isSeenAfter(Var, Loop, Ctx))
    return false;
  if (Var->Ty->is(TypeKind::Pointer))
    return !isTestedForNull(Loop.Body, Var);
  // `i + 1` must have the type of `i`, and wrap only where the step does.
  if (!sameType(promoted(Var->Ty), Var->Ty))
    return !mentions(Loop.Body, Var) && magnitude(*By.Step) * Factor <= maximumOf(*Var->Ty);
  return Var->Ty->Wraps || sameType(commonType(Var->Ty, By.Stride->Ty), Var->Ty);
}

/// Moves the offset into the subscript, so that a copy reads `p[1]` and not `*(p + 1)`.
NodeRef withSubscripts(const NodeRef &Body, const VariableRef &Pointer, const NodeRef &Offset,
                       const VariableRef &Unmoved) {
  return replace(Body, [&](const NodeRef &N) -> NodeRef {
    if (N->is(Kind::Macro))
      return N;
    if ((!N->is(Kind::Unary, Op::Dereference) && !N->is(Kind::Subscript)) ||
        !N->child(0)->is(Kind::Load) || N->child(0)->child(0)->Var != Pointer)
      return nullptr;
    if (!N->is(Kind::Subscript))
      return subscript(read(Unmoved), Offset);
    if (!isPlainNumber(N->child(1)) || !isPlainNumber(Offset))
      return nullptr;
    return subscript(read(Unmoved),
                     number(*constantValue(N->child(1)) + *constantValue(Offset), N->child(1)->Ty));
  });
}

} // namespace

Offsets::Offsets(const PlainLoop &Loop, unsigned Factor, const Context &Ctx)
    : Increment(Loop.Increment), Factor(Factor) {
  const bool InMacro = Increment && asWritten(Increment)->is(Kind::Macro);
  const Nodes Operands = InMacro ? Nodes{Increment} : analysis::operandsOf(Increment, Op::Comma);
  for (const NodeRef &Operand : Operands) {
    Nodes Others = {discard(Loop.Condition)};
    for (const NodeRef &Other : Operands)
      if (&Other != &Operand)
        Others.push_back(evaluate(Other));
    const std::optional<Stepping> By = analysis::steppingOf(Operand);
    const bool Still = By && canStandStill(*By, sequence(std::move(Others)), Loop, Factor, Ctx);
    Parts.push_back({Operand, Still ? By : std::nullopt});
  }
}

NodeRef Offsets::inCopy(const NodeRef &Body, unsigned Copy) const {
  NodeRef Result = Body;
  for (const Part &One : Parts) {
    if (!One.Still || Copy == 0 || !mentions(Result, One.Still->Var))
      continue;
    const VariableRef &Var = One.Still->Var;
    const NodeRef Amount = strides(*One.Still, Copy);
    const NodeRef Value = binary(direction(*One.Still), read(Var), Amount);
    if (!Var->Ty->is(TypeKind::Pointer)) {
      Result = substitute(Result, {.Values = {{Var, Value}}});
      continue;
    }
    const VariableRef Unmoved = cloneVariable(*Var, Var->Name);
    Result = withSubscripts(Result, Var, *One.Still->Step < 0 ? unary(Op::Negate, Amount) : Amount,
                            Unmoved);
    Result =
        substitute(substitute(Result, {.Values = {{Var, Value}}}), {.Renames = {{Unmoved, Var}}});
  }
  return Result;
}

NodeRef Offsets::between() const {
  Nodes Statements;
  for (const Part &One : Parts)
    if (!One.Still)
      Statements.push_back(evaluate(One.Expression));
  return sequence(std::move(Statements));
}

NodeRef Offsets::afterTrip() const {
  if (llvm::none_of(Parts, [](const Part &One) { return One.Still.has_value(); }))
    return Increment;
  NodeRef All;
  for (const Part &One : Parts)
    All = both(All, One.Still ? assign(name(One.Still->Var), strides(*One.Still, Factor),
                                       direction(*One.Still))
                              : One.Expression);
  return All;
}

bool Offsets::leavesAlone(const NodeRef &Expression) const {
  return llvm::none_of(analysis::footprintOf(between()).Written,
                       [&](const VariableRef &Var) { return mentions(Expression, Var); });
}

} // namespace loopwright::transform
