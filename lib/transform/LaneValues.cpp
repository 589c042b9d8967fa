// Whatever has no vector form is computed lane by lane and put together again, so every pure
// expression has a result, with the bits of the scalar one.
#include "transform/LaneValues.h"

#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Refusal.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Locals.h"
#include "transform/Narrow.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

bool isTruthValue(const NodeRef &N) {
  return N->is(Kind::Unary, Op::Not) ||
         (N->is(Kind::Binary) && (isComparison(N->Operator) || isLogical(N->Operator))) ||
         (N->is(Kind::Cast) && N->Ty->is(TypeKind::Bool));
}

/// The expression in a narrower integer type, if it is a promoted value of that type.
NodeRef unpromoted(const NodeRef &Expression, const TypeRef &Narrow) {
  const NodeRef N = bare(Expression);
  if (const auto Constant = constantValue(N))
    return Interval{*Constant, *Constant}.fits(*Narrow) ? literal(*Constant, Narrow) : nullptr;
  if (N->is(Kind::Cast) && N->Ty->Size > Narrow->Size && N->Ty->isIntegral())
    return unpromoted(N->child(0), Narrow);
  return sameType(N->Ty, Narrow) ? Expression : nullptr;
}

/// A const accessor gives only a value, but its twin gives the element, which is then only read.
NodeRef addressable(const NodeRef &Element) {
  if (!Element->Constant)
    return Element;
  const NodeRef Call = bare(Element);
  const TypeRef Class = withConst(Call->child(0)->Ty, false);
  return withChild(Call, 0,
                   pattern(Class, "const_cast<" + Class->name() + " &>($0)", {Call->child(0)}));
}

TypeRef narrowTypeIn(const NodeRef &Expression) {
  const NodeRef N = bare(Expression);
  const bool Promotes = N->is(Kind::Cast) && N->Ty->is(TypeKind::Integer) && N->Ty->Signed &&
                        N->child(0)->Ty->is(TypeKind::Integer) &&
                        N->child(0)->Ty->Size < N->Ty->Size;
  return Promotes ? withConst(N->child(0)->Ty, false) : nullptr;
}

} // namespace

TypeRef LaneValues::typeOf(const TypeRef &Scalar) {
  if (!Vectors::isLane(*Scalar))
    throw NotForAllLanes();
  TypeRef Vector = Types.of(Scalar, Count);
  Widest = std::max(Widest, Vector->Element->Size);
  return Vector;
}

NodeRef LaneValues::named(const NodeRef &Value, const std::string &Wish) {
  if (Value->is(Kind::Load) && Value->child(0)->is(Kind::Name))
    return Value;
  const VariableRef Var = newVariable(Wish, withConst(Value->Ty, true));
  Pending.push_back(declare(Var, Value));
  return read(Var);
}

NodeRef LaneValues::inLane(const NodeRef &Code, unsigned Lane) const {
  NodeRef Result = substitute(
      Code, {.Values = {{Loop.Counter, counterPlus(Loop.Counter, (First + Lane) * Loop.Step)}}});
  for (const auto &[Var, Vector] : Locals) {
    if (!mentions(Result, Var))
      continue;
    if (const NodeRef Obstacle = obstacleToRename(Result, Var))
      refuse(Reason::InMacro, Obstacle,
             "'" + Var->Name + "' is named here in a way that cannot be rewritten");
    const auto Rewrite = [&, &Var = Var, &Vector = Vector](const auto &Self,
                                                           const NodeRef &Part) -> NodeRef {
      return replace(Part, [&](const NodeRef &N) -> NodeRef {
        if (N->is(Kind::Access) && localOf(N) == Var)
          return Self(Self, N->child(0));
        NodeRef Own;
        if (N->is(Kind::Subscript) && namedVariable(N->child(0)) == Var)
          Own = subscript(name(Vector), Self(Self, N->child(1)));
        else if (N->is(Kind::Name) && N->Var == Var)
          Own = name(Vector);
        // A lane is not an object: no reference binds to it, so it is read as a value of its type.
        if (N->is(Kind::Load) && wholeVariable(N->child(0)) == Var)
          return cast(withConst(N->Ty, false), load(Self(Self, N->child(0))));
        return Own ? subscript(Own, literal(Lane)) : nullptr;
      });
    };
    Result = Rewrite(Rewrite, Result);
  }
  return Result;
}

void LaneValues::checkHarmless(const NodeRef &Expression) const {
  if (!Speculates || At->Nest->conditionsToEvaluate(Expression) == std::vector<Poly>())
    return;
  const NodeRef &N = Expression;
  if (N->is(Kind::Access) && !localOf(N)) {
    if (!IsReadable(N))
      throw NotForAllLanes();
    return;
  }
  const bool Integer = N->Ty && N->Ty->isIntegral();
  const bool MayOverflow =
      Integer && !N->Ty->Wraps &&
      (isAdditive(N->Operator) || N->Operator == Op::Mul || N->Operator == Op::Negate);
  const bool MayTrap = Integer && N->is(Kind::Binary) &&
                       (N->Operator == Op::Div || N->Operator == Op::Rem || isShift(N->Operator)) &&
                       (constantValue(N->child(1)).value_or(0) <= 0 || N->Operator == Op::Shl);
  const bool Converts = Integer && N->is(Kind::Cast) && N->child(0)->Ty->is(TypeKind::Floating);
  const bool Calls =
      N->is(Kind::Call) &&
      (N->Callee->Does.any() || (!N->Callee->Summary && (N->Callee->Math.empty() || Integer)));
  const bool Reads = N->is(Kind::Load) && isInMemory(N->child(0)) && !accessIn(N->child(0));
  if (const auto Needed = At->Nest->conditionsToEvaluate(N);
      Needed && llvm::all_of(*Needed, [&](const Poly &P) { return At->implies(P); }))
    return;
  if (MayOverflow || MayTrap || Converts || Calls || Reads || N->is(Kind::Opaque) ||
      (N->is(Kind::Access) && Plan.varies(N)))
    throw NotForAllLanes();
  if (N->is(Kind::Call) && N->Callee->Summary)
    return checkHarmless(inlined(N));
  for (const NodeRef &Child : N->Children)
    if (Child)
      checkHarmless(Child);
}

NodeRef LaneValues::gather(const NodeRef &Expression) {
  checkHarmless(Expression);
  Nodes Values;
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Values.push_back(inLane(Expression, Lane));
  return Types.build(typeOf(Expression->Ty), Values);
}

NodeRef LaneValues::splat(const NodeRef &Scalar) {
  checkHarmless(Scalar);
  const TypeRef Vector = typeOf(Scalar->Ty);
  const NodeRef Plain = bareValue(Scalar);
  const bool Short = Plain->is(Kind::Literal) || loadedVariable(Plain);
  return Types.build(Vector,
                     Nodes(Count, Short ? Scalar : named(cast(Vector->Element, Scalar), "value")));
}

/// An operand of an operator, which may stay a scalar.
NodeRef LaneValues::operand(const NodeRef &Expression) {
  if (Plan.varies(Expression) || Expression->Ty->bits() < 32)
    return vector(Expression);
  checkHarmless(Expression);
  const TypeRef Lane = typeOf(Expression->Ty)->Element;
  const bool Converted = Expression->is(Kind::Cast) && Expression->Implicit &&
                         !Expression->child(0)->Ty->is(TypeKind::Exact);
  return Converted ? cast(Lane, Expression->child(0)) : Expression;
}

std::optional<Wide> LaneValues::strideOf(const NodeRef &Access) const {
  std::optional<Wide> Stride = 0;
  for (const NodeRef &Subscript : subscriptsOf(Access)) {
    if (!Subscript || Stride != 0)
      return std::nullopt;
    const Poly Index = valueOf(Subscript, *At).Is;
    const auto Slope = Index.coefficientOf(Loop.Counter);
    if (!Slope || Index.with(Loop.Counter, 0).anyLeaf([&](const NodeRef &Leaf) {
          return isUnknown(Leaf) || Plan.varies(Leaf);
        }))
      return std::nullopt;
    Stride = (*Slope * Loop.Step).constant();
  }
  const bool HasAddress = !Access->Constant || (bare(Access)->Text == "twin" &&
                                                !bare(Access)->child(0)->Ty->Prefix.empty());
  return !HasAddress || (Access->Accessed->isRows() && subscriptsOf(Access).size() < 2)
             ? std::nullopt
             : Stride;
}

NodeRef LaneValues::place(const NodeRef &Lvalue, bool Writable) {
  const NodeRef N = bare(Lvalue);
  if (const auto Local = Locals.find(wholeVariable(N)); Local != Locals.end()) {
    if (N->is(Kind::Name))
      return name(Local->second);
    return Plan.varies(N->child(1)) ? nullptr : subscript(name(Local->second), N->child(1));
  }
  const NodeRef Element = accessIn(Lvalue);
  if (!Element || Element->Ty->is(TypeKind::Bool) || strideOf(Element) != 1)
    return nullptr;
  checkHarmless(Element);
  return Types.at(typeOf(Element->Ty), addressable(inLane(Element, 0)), Writable);
}

NodeRef LaneValues::loaded(const NodeRef &Load) {
  if (const NodeRef Place = place(Load->child(0), false))
    return load(Place);
  if (loadedVariable(Load) == Loop.Counter && Loop.Counter->Ty->bits() >= 32 && Loop.Step > 0) {
    Nodes Offsets;
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Offsets.push_back(literal((First + Lane) * Loop.Step, Load->Ty));
    return binary(Op::Add, Types.build(typeOf(Load->Ty), Offsets), Load);
  }
  const NodeRef Element = accessIn(Load->child(0));
  if (!Element || Element->Ty->is(TypeKind::Bool) || strideOf(Element) != -1)
    return gather(Load);
  checkHarmless(Element);
  const TypeRef Vector = typeOf(Element->Ty);
  const NodeRef Backward =
      named(load(Types.at(Vector, addressable(inLane(Element, Count - 1)), false)), "backward");
  Nodes Values;
  for (unsigned Lane = Count; Lane-- > 0;)
    Values.push_back(load(subscript(Backward->child(0), literal(Lane))));
  return Types.build(Vector, Values);
}

NodeRef LaneValues::conversion(const NodeRef &Cast) {
  const NodeRef &Operand = Cast->child(0);
  if (!Vectors::isLane(*Operand->Ty))
    return gather(Cast);
  const NodeRef Inner = bare(Operand);
  const bool Narrows =
      Cast->Ty->isIntegral() && Operand->Ty->isIntegral() && Cast->Ty->Size < Operand->Ty->Size;
  if (const NodeRef Same = Narrows ? unpromoted(Operand, withConst(Cast->Ty, false)) : nullptr)
    return vector(Same);
  if (Narrows && Inner->is(Kind::Conditional))
    return choice(Inner, Cast->Ty);
  // A 64-bit counter would halve the lanes.
  if (Operand->Ty->bits() == 64 && Cast->Ty->bits() < 64 && loadedVariable(Operand) == Loop.Counter)
    return gather(Cast);
  if (Cast->Ty->isIntegral() && Operand->Ty->is(TypeKind::Floating) && Speculates)
    throw NotForAllLanes();
  const bool Widens = Operand->Ty->Size < Cast->Ty->Size && !Operand->Ty->is(TypeKind::Bool) &&
                      (Operand->Ty->Kind == Cast->Ty->Kind || Operand->Ty->bits() < 32);
  if (!Widens)
    return Types.converted(typeOf(Cast->Ty), vector(Operand));
  // GCC finds the widening instruction only when the lanes are listed.
  const NodeRef Narrow = named(vector(Operand), "narrow");
  Nodes Values;
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Values.push_back(load(subscript(Narrow->child(0), literal(Lane))));
  const TypeRef Wider = Operand->Ty->Kind == Cast->Ty->Kind ? Cast->Ty : intType();
  return Types.converted(typeOf(Cast->Ty), Types.build(typeOf(Wider), Values));
}

NodeRef LaneValues::arithmetic(const NodeRef &N) {
  const bool Integer = N->Ty->isIntegral();
  const auto By = constantValue(N->Children.back());
  const bool Divides = N->Operator == Op::Div || N->Operator == Op::Rem;
  if (llvm::any_of(N->Children, [](const NodeRef &Side) { return !Vectors::isLane(*Side->Ty); }) ||
      (Integer && (Divides || isShift(N->Operator)) && Speculates && By.value_or(0) <= 0))
    return gather(N);
  const TypeRef Vector = typeOf(N->Ty);
  // Lanes that the original skips must not overflow.
  const bool Unsigned = Integer && Speculates && !N->Ty->Wraps && !Divides &&
                        N->Operator != Op::Shr && !isBitwise(N->Operator);
  const TypeRef Computed = Unsigned ? typeOf(integerType(N->Ty->bits(), false)) : Vector;
  Nodes Sides;
  for (const NodeRef &Side : N->Children) {
    const NodeRef Value = operand(Side);
    Sides.push_back(Value->Ty->is(TypeKind::Vector)           ? Types.converted(Computed, Value)
                    : sameType(Value->Ty, N->Ty) && !Unsigned ? Value
                                                              : cast(Computed->Element, Value));
  }
  if (isShift(N->Operator) && !Sides[0]->Ty->is(TypeKind::Vector))
    Sides[0] = Types.converted(Computed, splat(N->child(0)));
  return Types.converted(
      Vector, make({.Is = N->Is, .Operator = N->Operator, .Ty = Computed, .Children = Sides}));
}

NodeRef LaneValues::speculated(llvm::function_ref<NodeRef()> Compute) {
  const bool Before = std::exchange(Speculates, true);
  const std::size_t Declared = Pending.size();
  NodeRef Result;
  try {
    Result = Compute();
  } catch (const NotForAllLanes &) {
    Pending.resize(Declared);
  }
  Speculates = Before;
  return Result;
}

/// The `?:` converted to this type.
NodeRef LaneValues::choice(const NodeRef &N, const TypeRef &Ty) {
  const auto Plain = [&](std::size_t Index) {
    return vector(convert(withConst(Ty, false), N->child(Index)));
  };
  const auto Arm = [&](std::size_t Index) { return speculated([&] { return Plain(Index); }); };
  const std::size_t Declared = Pending.size();
  // A test that all lanes share still skips the other arm, unless that needs locals before it.
  if (!Plan.varies(N->condition())) {
    checkHarmless(N->condition());
    const Nodes Arms = {Plain(1), Plain(2)};
    if (Pending.size() == Declared)
      return Types.either(N->condition(), Arms[0], Arms[1]);
    Pending.resize(Declared);
  }
  const NodeRef Then = Arm(1);
  const NodeRef Else = Then ? Arm(2) : nullptr;
  if (!Else) {
    Pending.resize(Declared);
    return gather(cast(Ty, N));
  }
  if (Plan.varies(N->condition())) {
    const NodeRef Mask = mask(N->condition());
    return Types.select(At->Nest->Language->Cxx
                            ? Mask
                            : named(Types.converted(Types.maskFor(Then->Ty), Mask), "mask"),
                        Then, Else);
  }
  checkHarmless(N->condition());
  return Types.either(N->condition(), Then, Else);
}

/// Computes the arguments as vectors, and calls the function for each lane.
NodeRef LaneValues::laneByLane(const NodeRef &Call) {
  const auto IsValue = [](const NodeRef &Argument) {
    return !Argument || (Vectors::isLane(*Argument->Ty) && !Argument->Ty->is(TypeKind::Bool));
  };
  if (Call->Callee->Math.empty() || !llvm::all_of(Call->Children, IsValue))
    return gather(Call);
  if (Speculates && (Call->Callee->Does.any() || Call->Ty->isIntegral()))
    throw NotForAllLanes();
  const NodeRef Wide = mapChildren(
      Call, [&](const NodeRef &Argument) { return named(vector(Argument), "argument"); });
  Nodes Values;
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Values.push_back(mapChildren(Wide, [&](const NodeRef &Argument) {
      return load(subscript(Argument->child(0), literal(Lane)));
    }));
  return Types.build(typeOf(Call->Ty), Values);
}

NodeRef LaneValues::call(const NodeRef &N) {
  if (N->Callee->Math == "abs" && sameType(N->Ty, N->Children.back()->Ty)) {
    const NodeRef Value = named(vector(N->Children.back()), "value");
    const TypeRef Bits = Types.maskFor(Value->Ty);
    if (N->Ty->is(TypeKind::Floating))
      return Types.bitsAs(Value->Ty, binary(Op::BitAnd, Types.bitsAs(Bits, Value),
                                            literal(maximumOf(*Bits->Element), Bits->Element)));
    if (At->Nest->Language->Cxx && !Speculates)
      return Types.select(Types.bitsAs(Bits, binary(Op::Less, Value, literal(0))),
                          unary(Op::Negate, Value), Value);
    const TypeRef Unsigned = typeOf(integerType(N->Ty->bits(), false));
    const NodeRef Sign =
        named(Types.bitsAs(Unsigned, binary(Op::Shr, Value, literal(N->Ty->bits() - 1))), "sign");
    return Types.bitsAs(
        Value->Ty, binary(Op::Sub, binary(Op::BitXor, Types.bitsAs(Unsigned, Value), Sign), Sign));
  }
  const NodeRef Meaning = inlined(N);
  if (!Meaning ||
      find(Meaning, [](const NodeRef &Part) { return Part->Inaccessible && Part->Getter.empty(); }))
    return laneByLane(N);
  // The call has evaluated its arguments in every lane, whichever the summary then uses.
  const NodeRef WithLocals = mapChildren(N, [&](const NodeRef &Argument) {
    const bool IsValue = !namedVariable(Argument) && !accessIn(Argument) &&
                         Vectors::isLane(*Argument->Ty) && !Argument->Ty->is(TypeKind::Bool);
    if (!IsValue || !Plan.varies(Argument) || loadedVariable(Argument))
      return Argument;
    const VariableRef Own = newVariable("argument", withConst(Argument->Ty, true));
    Locals[Own] = loadedVariable(named(vector(Argument), "argument"));
    Plan.Varying.insert(Own);
    return read(Own);
  });
  return vector(convert(N->Ty, inlined(WithLocals)));
}

NodeRef LaneValues::vector(const NodeRef &Expression) {
  if (!Plan.varies(Expression))
    return splat(Expression);
  const NodeRef N = bare(Expression);
  if (isTruthValue(N))
    return Types.converted(typeOf(N->Ty), unary(Op::Negate, mask(N)));
  switch (N->Is) {
  case Kind::Load:
    return loaded(N);
  case Kind::Cast:
    return conversion(N);
  case Kind::Conditional:
    return choice(N, N->Ty);
  case Kind::Call:
    return call(N);
  case Kind::Unary:
  case Kind::Binary:
    return N->Operator == Op::Comma ? gather(N) : arithmetic(N);
  default:
    return gather(Expression);
  }
}

/// `j == i` for the lanes of i needs only the lane numbers, whatever the counter's width.
NodeRef LaneValues::counterMask(const NodeRef &N) {
  const auto Test = relationOf(N, *At);
  const auto Slope = Test ? Test->Difference.Is.coefficientOf(Loop.Counter) : std::nullopt;
  const Wide PerLane = Slope ? Slope->constant().value_or(0) * Loop.Step : 0;
  if ((PerLane != 1 && PerLane != -1) ||
      Test->Difference.Is.with(Loop.Counter, 0).anyLeaf([&](const NodeRef &Leaf) {
        return !At->counters().contains(loadedVariable(Leaf)) &&
               !At->Nest->conditionsToEvaluate(Leaf);
      }) ||
      !llvm::all_of(Test->Difference.Needs, [&](const Poly &Need) { return At->implies(Need); }))
    return nullptr;
  const TypeRef Vector = typeOf(intType());
  Nodes Numbers;
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Numbers.push_back(literal(Lane));
  // The lane in which the difference is zero.
  const Poly Zero = minOf(maxOf(-Test->Difference.Is * PerLane - First, -1), Count);
  const Op Operator = Test->IsEquality ? (Test->Negated ? Op::NotEqual : Op::Equal)
                      : PerLane > 0    ? Op::GreaterEqual
                                       : Op::LessEqual;
  return Types.bitsAs(
      Vector, binary(Operator, Types.build(Vector, Numbers), cast(intType(), Zero.toNode())));
}

NodeRef LaneValues::comparison(const NodeRef &N) {
  if (NodeRef Mask = counterMask(N))
    return Mask;
  Nodes Sides = N->Children;
  for (const NodeRef &Side : N->Children)
    if (const TypeRef Narrow = narrowTypeIn(Side);
        Narrow && unpromoted(N->child(0), Narrow) && unpromoted(N->child(1), Narrow))
      Sides = {unpromoted(N->child(0), Narrow), unpromoted(N->child(1), Narrow)};
  if (!Vectors::isLane(*Sides[0]->Ty))
    return nullptr;
  const TypeRef Vector = typeOf(Sides[0]->Ty);
  return Types.bitsAs(Types.maskFor(Vector),
                      make({.Is = Kind::Binary,
                            .Operator = N->Operator,
                            .Ty = Vector,
                            .Children = {operand(Sides[0]), operand(Sides[1])}}));
}

NodeRef LaneValues::mask(const NodeRef &Condition) {
  NodeRef N = bare(Condition);
  while (N->is(Kind::Cast) && (N->Ty->is(TypeKind::Bool) || isTruthValue(bare(N->child(0)))))
    N = bare(N->child(0));
  NodeRef Result;
  if (!Plan.varies(N)) {
    Result = splat(conditional(N, literal(-1), literal(0)));
  } else if (N->is(Kind::Unary, Op::Not)) {
    Result = unary(Op::Complement, mask(N->child(0)));
  } else if (N->is(Kind::Binary) && isLogical(N->Operator)) {
    if (const NodeRef Right = speculated([&] { return mask(N->child(1)); })) {
      const NodeRef Left = mask(N->child(0));
      Result = binary(N->Operator == Op::And ? Op::BitAnd : Op::BitOr, Left,
                      Types.converted(Left->Ty, Right));
    }
  } else if (N->is(Kind::Binary) && isComparison(N->Operator)) {
    Result = comparison(N);
  } else if (Vectors::isLane(*N->Ty)) {
    Result = comparison(binary(Op::NotEqual, N, literal(0)));
  }
  return Result ? Result : gather(conditional(N, literal(-1), literal(0)));
}

} // namespace loopwright::transform
