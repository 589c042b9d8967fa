#include "transform/Vectors.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace loopwright::transform {

using namespace ir;

bool Vectors::isLane(const Type &Scalar) {
  const bool Plain = Scalar.Canonical == "float" || Scalar.Canonical == "double";
  return !Scalar.Volatile && (Scalar.isIntegral() || Plain);
}

TypeRef Vectors::of(const TypeRef &Scalar, unsigned Lanes) {
  TypeRef Lane = Scalar->is(TypeKind::Bool) ? intType() : withConst(Scalar, false);
  if (Lane->is(TypeKind::Integer))
    Lane = Lane->bits() == 64 ? Around.dialect().widestType(Lane->Signed)
                              : integerType(Lane->bits(), Lane->Signed);
  const char *Family = Lane->is(TypeKind::Floating) ? "f" : Lane->Signed ? "i" : "u";
  const std::string Key = Family + std::to_string(Lane->bits()) + "x" + std::to_string(Lanes);
  TypeRef &Vector = Declared[Key];
  if (!Vector) {
    std::string Name = Key;
    while (Around.isNameTaken(Name))
      Name += "_";
    Vector = std::make_shared<const Type>(Type{.Kind = TypeKind::Vector,
                                               .Prefix = Name,
                                               .Canonical = Name,
                                               .Size = Lane->Size * Lanes,
                                               .Signed = Lane->Signed,
                                               .Wraps = !Lane->Signed,
                                               .AliasesAll = true,
                                               .Element = Lane,
                                               .Count = Lanes});
  }
  return Vector;
}

TypeRef Vectors::maskFor(const TypeRef &Vector) {
  return of(integerType(Vector->Element->bits(), true), *Vector->Count);
}

Nodes Vectors::typedefsFor(const NodeRef &Code) const {
  std::set<std::string> Used;
  forEach(Code, [&](const NodeRef &N) {
    const TypeRef &Ty = N->is(Kind::Declare) ? N->Var->Ty : N->Synthetic ? N->Ty : nullptr;
    if (Ty)
      Used.insert(Ty->is(TypeKind::Array) ? Ty->Element->Canonical : Ty->Canonical);
  });
  Nodes Typedefs;
  for (const auto &[Key, Vector] : Declared)
    if (Used.contains(Vector->Canonical))
      Typedefs.push_back(pattern(nullptr, "typedef " + Vector->Element->Canonical + " " +
                                              Vector->Prefix + " __attribute__((vector_size(" +
                                              std::to_string(Vector->Size) +
                                              "), aligned(1), may_alias, unused));"));
  return Typedefs;
}

NodeRef Vectors::build(const TypeRef &Vector, const Nodes &Values) const {
  const Dialect &Language = Around.dialect();
  std::string Text =
      Language.Cxx && Language.hasLongLong() ? Vector->Prefix : "(" + Vector->Prefix + ")";
  Nodes Lanes;
  for (const NodeRef &Value : Values) {
    Text += (Lanes.empty() ? "{$" : ", $") + std::to_string(Lanes.size());
    const bool Same = Value->Ty->Kind == Vector->Element->Kind &&
                      Value->Ty->Size == Vector->Element->Size &&
                      Value->Ty->Signed == Vector->Element->Signed;
    const bool Small = Value->is(Kind::Literal) && Value->Value >= 0 && Value->Value < 128;
    // Braces forbid narrowing, even the kind that C makes by itself.
    const bool Bare = !(Value->is(Kind::Cast) && Value->Implicit);
    Lanes.push_back(
        (Same && Bare) || Small ? Value : cast(Vector->Element, Bare ? Value : Value->child(0)));
    if (!Bare && !sameType(Value->Ty, Vector->Element))
      Lanes.back() = cast(Vector->Element, cast(Value->Ty, Value->child(0)));
  }
  return pattern(Vector, Language.hasLongLong() ? Text + "}" : "(__extension__ " + Text + "})",
                 Lanes);
}

NodeRef Vectors::at(const TypeRef &Vector, const NodeRef &Element, bool Writable) const {
  const std::string Pointer = (Writable ? "" : "const ") + Vector->Prefix + " *";
  const NodeRef Address = unary(Op::AddressOf, Element);
  Node Cast = *pattern(Vector,
                       Around.dialect().Cxx ? "*reinterpret_cast<" + Pointer + ">($0)"
                                            : "*(" + Pointer + ")&$0",
                       {Around.dialect().Cxx ? Address : Element}, {.ReadsMemory = true});
  return make(std::move(Cast));
}

NodeRef Vectors::converted(const TypeRef &Vector, const NodeRef &Value) {
  if (sameType(Vector, Value->Ty))
    return Value;
  const Type &From = *Value->Ty->Element;
  const Type &To = *Vector->Element;
  if (From.Kind == To.Kind && From.Size == To.Size)
    return bitsAs(Vector, Value);
  // GCC makes scalar code of a conversion that changes more than the kind, or halves the size.
  TypeRef Via;
  if (From.Kind != To.Kind && (From.isIntegral() ? From : To).bits() < 32)
    Via = intType();
  else if (From.Kind == To.Kind && From.Size > 2 * To.Size)
    Via = integerType(From.bits() / 2, From.Signed);
  return pattern(Vector, "__builtin_convertvector($0, " + Vector->Prefix + ")",
                 {Via ? converted(of(Via, *Vector->Count), Value) : Value});
}

NodeRef Vectors::bitsAs(const TypeRef &Vector, const NodeRef &Value) const {
  return pattern(Vector,
                 Around.dialect().Cxx ? "reinterpret_cast<" + Vector->Prefix + ">($0)"
                                      : "(" + Vector->Prefix + ")$0",
                 {Value});
}

NodeRef Vectors::either(const NodeRef &Condition, const NodeRef &Then, const NodeRef &Else) const {
  // In C, GCC tells the typedef from the type of an operator's result.
  const auto Arm = [&](const NodeRef &Value) {
    return Around.dialect().Cxx ? Value : bitsAs(Value->Ty, Value);
  };
  return make(
      {.Is = Kind::Conditional, .Ty = Then->Ty, .Children = {Condition, Arm(Then), Arm(Else)}});
}

NodeRef Vectors::select(const NodeRef &Mask, const NodeRef &Then, const NodeRef &Else) {
  const TypeRef Bits = maskFor(Then->Ty);
  const NodeRef Own = converted(Bits, Mask);
  if (Around.dialect().Cxx)
    return make({.Is = Kind::Conditional, .Ty = Then->Ty, .Children = {Own, Then, Else}});
  const auto As = [&](const TypeRef &Ty, const NodeRef &Value) {
    return sameType(Ty, Value->Ty) ? Value : bitsAs(Ty, Value);
  };
  return As(Then->Ty, binary(Op::BitOr, binary(Op::BitAnd, Own, As(Bits, Then)),
                             binary(Op::BitAnd, unary(Op::Complement, Own), As(Bits, Else))));
}

} // namespace loopwright::transform
