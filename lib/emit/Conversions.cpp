#include "emit/Conversions.h"

#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "ir/Written.h"

namespace loopwright::emit {

using namespace ir;

namespace {

bool alike(const TypeRef &A, const TypeRef &B) {
  return A->Kind == B->Kind && A->Size == B->Size && (A->Signed == B->Signed || !A->isIntegral());
}

/// The type that the operand's text has. Enumerations and bit-fields follow rules that the tree
/// does not hold, so their conversions are trusted.
TypeRef writtenType(const NodeRef &Operand) {
  const NodeRef Inner = bareValue(Operand);
  const bool BitField = Inner->is(Kind::Load) && bare(Inner->child(0))->Irregular;
  const bool Known = Inner->Ty->isArithmetic() && Operand->Ty->isArithmetic() && !BitField;
  return Known ? Inner->Ty : Operand->Ty;
}

bool holdsAll(const TypeRef &To, const TypeRef &From) {
  if (To->isIntegral() && From->isIntegral())
    return minimumOf(*To) <= minimumOf(*From) && maximumOf(*To) >= maximumOf(*From);
  return To->Kind == From->Kind && To->Size >= From->Size;
}

bool keepsValue(const NodeRef &Operand) {
  if (holdsAll(Operand->Ty, writtenType(Operand)))
    return true;
  const auto Value = constantValue(Operand);
  return Value && Value == constantValue(bareValue(Operand));
}

bool isPlainLiteral(const NodeRef &Operand) { return isGeneratedLiteral(*written(Operand)); }

void spellOut(NodeRef &Operand) {
  if (sameType(Operand->Ty, bareValue(Operand)->Ty))
    return;
  if (const auto Value = constantValue(Operand); Value && isPlainLiteral(Operand)) {
    Operand = literal(*Value, Operand->Ty);
    return;
  }
  const bool OnTop = Operand->is(Kind::Cast) && Operand->Implicit;
  Operand = make(
      {.Is = Kind::Cast, .Ty = Operand->Ty, .Children = {OnTop ? Operand->child(0) : Operand}});
}

void spellOutUnless(bool Implied, NodeRef &Operand) {
  if (!Implied && !alike(Operand->Ty, writtenType(Operand)))
    spellOut(Operand);
}

void dropSuffix(NodeRef &Operand) {
  if (!Operand || !isPlainLiteral(Operand) || !Operand->Ty->is(TypeKind::Integer))
    return;
  const auto Value = constantValue(Operand);
  if (Value && *Value > minimumOf(*intType()) && *Value <= maximumOf(*intType()))
    Operand = convert(Operand->Ty, literal(*Value));
}

/// Two operands that the usual arithmetic conversions must bring to their type.
void balance(NodeRef &Left, NodeRef &Right, bool Compared) {
  const TypeRef Ty = Left->Ty;
  if (!Ty->isArithmetic() || !alike(Ty, Right->Ty))
    return;
  const auto Implied = [&] { return commonType(writtenType(Left), writtenType(Right)); };
  if (Compared && keepsValue(Left) && keepsValue(Right) && holdsAll(Implied(), writtenType(Left)) &&
      holdsAll(Implied(), writtenType(Right)))
    return;
  for (NodeRef *Side : {&Left, &Right})
    spellOutUnless(alike(commonType(writtenType(*Side), Ty), Ty), *Side);
  spellOutUnless(alike(Implied(), Ty), isPlainLiteral(Right) ? Right : Left);
}

/// Compilers warn about a comparison that makes a signed value unsigned.
void showSignChange(NodeRef &Operand) {
  if (Operand->Ty->is(TypeKind::Integer) && writtenType(Operand)->isIntegral())
    spellOutUnless(keepsValue(Operand), Operand);
}

void fixPromoted(NodeRef &Operand) {
  spellOutUnless(alike(promoted(writtenType(Operand)), Operand->Ty), Operand);
}

void fixTested(NodeRef &Operand) {
  if (Operand)
    spellOutUnless(Operand->Ty->is(TypeKind::Bool) || keepsValue(Operand), Operand);
}

/// A pointer, or an offset from one.
void fixAddressPart(NodeRef &Operand, const Dialect &Language) {
  const TypeRef &Ty = Operand->Ty;
  const TypeRef From = bareValue(Operand)->Ty;
  if (Ty->is(TypeKind::Pointer) && From->is(TypeKind::Pointer)) {
    if (!sameType(Ty->Element, From->Element))
      spellOut(Operand);
    return;
  }
  // A negative offset gives the same address without its conversion; a wrapped one overflows.
  const bool FullWidth = From->isIntegral() && From->Signed && Ty->bits() == Language.PointerBits;
  spellOutUnless(FullWidth || keepsValue(Operand), Operand);
}

/// An index into an array is not negative, so there even a change of sign keeps its value.
void dropWidening(NodeRef &Index, const Type &Base) {
  if (!Index->is(Kind::Cast) || Index->Spelled || !Index->Ty->is(TypeKind::Integer))
    return;
  const TypeRef From = writtenType(Index->child(0));
  const bool Kept = Base.is(TypeKind::Array)
                        ? From->Size <= Index->Ty->Size
                        : Base.is(TypeKind::Pointer) && holdsAll(Index->Ty, From);
  if (Kept && From->is(TypeKind::Integer) && From->Size >= intType()->Size)
    Index = Index->child(0);
}

void fixStored(NodeRef &Value, const TypeRef &Target, const Dialect &Language) {
  const bool BecomesInt = isForeignBool(*Target, Language) && !Language.mixesDeclarations();
  spellOutUnless((alike(Value->Ty, Target) && !BecomesInt) || keepsValue(Value), Value);
}

void fixBinary(const Node &N, Nodes &Operands, bool Verbatim, const Dialect &Language) {
  NodeRef &Left = Operands[0];
  NodeRef &Right = Operands[1];
  if (isLogical(N.Operator)) {
    fixTested(Left);
    fixTested(Right);
  } else if (isShift(N.Operator)) {
    fixPromoted(Left);
    spellOutUnless(keepsValue(Right), Right);
  } else if (N.Ty->is(TypeKind::Pointer)) {
    fixAddressPart(Left, Language);
    fixAddressPart(Right, Language);
  } else {
    if (isComparison(N.Operator) && !N.Spelled && !Verbatim) {
      showSignChange(Left);
      showSignChange(Right);
    }
    balance(Left, Right, isComparison(N.Operator));
  }
}

void fixAssignment(const Node &N, NodeRef &Value, const Dialect &Language) {
  const TypeRef &Target = N.child(0)->Ty;
  if (N.Operator == Op::None)
    fixStored(Value, Target, Language);
  else if (isShift(N.Operator) || !Target->isArithmetic())
    spellOutUnless(keepsValue(Value), Value);
  else
    spellOutUnless(alike(commonType(Target, writtenType(Value)), commonType(Target, Value->Ty)) &&
                       alike(commonType(Value->Ty, writtenType(Value)), promoted(Value->Ty)),
                   Value);
}

bool convertsLiterals(const Node &N) {
  if (N.is(Kind::Subscript))
    return true;
  if (N.is(Kind::Declare))
    return !N.Spelled && N.Var->Ty->isArithmetic();
  const bool Converts = (N.is(Kind::Binary) && N.Operator != Op::Comma) || N.is(Kind::Assign) ||
                        N.is(Kind::Conditional);
  return Converts && N.Ty->isScalar();
}

} // namespace

bool isForeignBool(const Type &Ty, const Dialect &Language) {
  return Ty.is(TypeKind::Bool) && Ty.Prefix == "bool" && !Language.Cxx && Language.Year < 2023;
}

Nodes operandsAsWritten(const Node &N, bool Verbatim, const Dialect &Language) {
  Nodes Operands = N.Children;
  if (!Verbatim && convertsLiterals(N))
    for (NodeRef &Operand : Operands)
      dropSuffix(Operand);
  switch (N.Is) {
  case Kind::Binary:
    if (N.Operator != Op::Comma)
      fixBinary(N, Operands, Verbatim, Language);
    break;
  case Kind::Conditional:
    fixTested(Operands[0]);
    balance(Operands[1], Operands[2], false);
    break;
  case Kind::Unary:
    if (N.Operator == Op::Not)
      fixTested(Operands[0]);
    else if (N.Operator == Op::Dereference)
      fixAddressPart(Operands[0], Language);
    else
      fixPromoted(Operands[0]);
    break;
  case Kind::Cast:
    spellOutUnless(alike(N.Ty, Operands[0]->Ty) || keepsValue(Operands[0]), Operands[0]);
    break;
  case Kind::Subscript:
    if (!Verbatim)
      dropWidening(Operands[1], *Operands[0]->Ty);
    for (NodeRef &Operand : Operands)
      fixAddressPart(Operand, Language);
    break;
  case Kind::Assign:
    fixAssignment(N, Operands[1], Language);
    break;
  case Kind::Declare:
    if (!Operands.empty() && Operands[0])
      fixStored(Operands[0], N.Var->Ty, Language);
    break;
  case Kind::If:
  case Kind::Loop:
    if (!N.Loop || N.Loop->Form != LoopForm::Range)
      fixTested(Operands[N.is(Kind::Loop) ? 1 : 0]);
    break;
  case Kind::Call:
    // An argument's type chooses among overloads.
    for (NodeRef &Operand : Operands)
      if (Operand)
        spellOutUnless(!Language.Cxx || N.Spelled || Verbatim, Operand);
    break;
  default:
    break;
  }
  return Operands;
}

} // namespace loopwright::emit
