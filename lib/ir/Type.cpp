#include "ir/Type.h"

#include "ir/Scope.h"
#include "ir/TypeText.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace loopwright::ir {
namespace {

TypeRef share(Type Fields) { return std::make_shared<const Type>(std::move(Fields)); }

TypeRef basic(TypeKind Kind, const std::string &Name, unsigned Bits, bool Signed) {
  return share({.Kind = Kind,
                .Prefix = Name,
                .Canonical = Name,
                .Size = Bits / 8,
                .Signed = Signed,
                .Wraps = Kind == TypeKind::Integer && !Signed,
                .AliasesAll = Kind == TypeKind::Integer && Bits == 8});
}

TypeRef integerNamed(const std::string &Name, unsigned Bits, bool Signed) {
  return basic(TypeKind::Integer, Signed ? Name : "unsigned " + Name, Bits, Signed);
}

/// The signed name of a promoted integer type.
std::string rankName(const Type &Integer) {
  const llvm::StringRef Name = Integer.Canonical;
  if (Name.ends_with("long long"))
    return "long long";
  return Name.ends_with("long") ? "long" : "int";
}

TypeRef unsignedOf(const TypeRef &Promoted) {
  return Promoted->Signed ? integerNamed(rankName(*Promoted), Promoted->bits(), false) : Promoted;
}

/// The canonical spelling with its qualifiers, cut where a declarator would stand.
Type canonicalParts(const Type &Ty) {
  Type Parts = Ty;
  const std::size_t Cut = Ty.is(TypeKind::Array) || Ty.is(TypeKind::Pointer)
                              ? Ty.Canonical.find_first_of(")[")
                              : std::string::npos;
  Parts.Prefix = Ty.Canonical.substr(0, Cut);
  Parts.Suffix = Cut == std::string::npos ? "" : Ty.Canonical.substr(Cut);
  return Parts;
}

void spellPointer(const Type &Element, std::string &Prefix, std::string &Suffix) {
  const bool Nests = !Element.Suffix.empty() && Element.Suffix.front() != ')';
  Prefix = joinDeclarator(qualifiedPrefix(Element), Nests ? "(*" : "*");
  Suffix = (Nests ? ")" : "") + Element.Suffix;
}

} // namespace

std::string joinDeclarator(const std::string &Prefix, const std::string &Declarator) {
  const bool Tight =
      Prefix.empty() || Declarator.empty() || llvm::StringRef("*&( ").contains(Prefix.back());
  return Prefix + (Tight ? "" : " ") + Declarator;
}

std::string qualifiedPrefix(const Type &Ty) {
  std::string Text = llvm::StringRef(Ty.Prefix).rtrim().str();
  const auto Add = [&](const std::string &Qualifier) {
    const llvm::StringRef Now = Text;
    if (Now.contains('*') && !Now.ends_with(">")) {
      if (!Now.rsplit('*').second.contains(Qualifier))
        Text = joinDeclarator(Text, Qualifier);
    } else if (!Now.starts_with(Qualifier + " ")) {
      Text = Qualifier + " " + Text;
    }
  };
  if (Ty.Volatile)
    Add("volatile");
  if (Ty.Const)
    Add("const");
  return Text;
}

Wide minimumOf(const Type &Integer) { return Integer.Signed ? -maximumOf(Integer) - 1 : 0; }

Wide maximumOf(const Type &Integer) {
  if (Integer.is(TypeKind::Bool))
    return 1;
  const unsigned Bits = Integer.is(TypeKind::Exact) ? 127 : Integer.bits();
  return (Wide{1} << (Integer.Signed ? Bits - 1 : Bits)) - 1;
}

Wide wrapped(Wide Value, const Type &Integer) {
  const Wide Modulus = Wide{1} << Integer.bits();
  const Wide Low = Value & (Modulus - 1);
  return Low > maximumOf(Integer) ? Low - Modulus : Low;
}

std::string toString(Wide Value) {
  std::string Digits;
  for (Wide Rest = Value; Rest != 0 || Digits.empty(); Rest /= 10)
    Digits += static_cast<char>('0' + (Value < 0 ? -(Rest % 10) : Rest % 10));
  if (Value < 0)
    Digits += '-';
  std::reverse(Digits.begin(), Digits.end());
  return Digits;
}

bool sameType(const TypeRef &A, const TypeRef &B) {
  if (!A || !B || A == B)
    return A == B;
  if (A->Kind != B->Kind)
    return false;
  // C and C++ spell these differently, and the builders do not know the language.
  if (A->is(TypeKind::Bool))
    return true;
  if (A->is(TypeKind::Pointer) && A->Element && B->Element)
    return A->Element->Const == B->Element->Const && A->Element->Volatile == B->Element->Volatile &&
           sameType(A->Element, B->Element);
  return A->Canonical == B->Canonical;
}

TypeRef voidType() {
  static const TypeRef Ty = basic(TypeKind::Void, "void", 0, false);
  return Ty;
}

TypeRef boolType() {
  static const TypeRef Ty = basic(TypeKind::Bool, "bool", 8, false);
  return Ty;
}

TypeRef intType() {
  static const TypeRef Ty = integerNamed("int", 32, true);
  return Ty;
}

TypeRef exactType() {
  static const TypeRef Ty = basic(TypeKind::Exact, "exact", 0, true);
  return Ty;
}

TypeRef doubleType() {
  static const TypeRef Ty = basic(TypeKind::Floating, "double", 64, true);
  return Ty;
}

TypeRef integerType(unsigned Bits, bool Signed) {
  if (Bits <= 8)
    return integerNamed(Signed ? "signed char" : "char", 8, Signed);
  if (Bits <= 16)
    return integerNamed("short", 16, Signed);
  return Bits <= 32 ? integerNamed("int", 32, Signed) : integerNamed("long long", 64, Signed);
}

TypeRef pointerTo(const TypeRef &Element) {
  Type Pointer{.Kind = TypeKind::Pointer, .Size = 8, .Element = Element};
  spellPointer(canonicalParts(*Element), Pointer.Prefix, Pointer.Suffix);
  Pointer.Canonical = Pointer.name();
  spellPointer(*Element, Pointer.Prefix, Pointer.Suffix);
  if (Element->Prefix.empty())
    Pointer.Prefix.clear();
  return share(std::move(Pointer));
}

TypeRef arrayOf(const TypeRef &Element, std::int64_t Count) {
  const std::string Bound = "[" + std::to_string(Count) + "]";
  const Type Parts = canonicalParts(*Element);
  return share({.Kind = TypeKind::Array,
                .Prefix = Element->Prefix.empty() ? "" : qualifiedPrefix(*Element),
                .Suffix = Bound + Element->Suffix,
                .Canonical = Parts.Prefix + Bound + Parts.Suffix,
                .Size = Element->Size * static_cast<std::uint64_t>(Count),
                .Trivial = Element->Trivial,
                .Element = Element,
                .Count = Count});
}

TypeRef withConst(const TypeRef &Ty, bool Const) {
  if (Ty->Const == Const)
    return Ty;
  Type Copy = *Ty;
  Copy.Const = Const;
  return share(std::move(Copy));
}

TypeRef promoted(const TypeRef &Ty) {
  if (Ty->isIntegral() && Ty->Size < intType()->Size)
    return intType();
  if (Ty->is(TypeKind::Integer) && (Ty->Canonical == "wchar_t" || Ty->Canonical == "char32_t"))
    return integerType(Ty->bits(), Ty->Signed);
  return withConst(Ty, false);
}

TypeRef commonType(const TypeRef &A, const TypeRef &B) {
  const TypeRef Left = promoted(A);
  const TypeRef Right = promoted(B);
  if (Left->is(TypeKind::Floating) && Right->is(TypeKind::Floating))
    return Right->Size > Left->Size || Right->Canonical == "long double" ? Right : Left;
  for (const TypeKind Wins :
       {TypeKind::Vector, TypeKind::Other, TypeKind::Pointer, TypeKind::Floating, TypeKind::Exact})
    if (Left->is(Wins) || Right->is(Wins))
      return Left->is(Wins) ? Left : Right;

  const auto Rank = [](const TypeRef &Ty) { return std::pair(Ty->Size, rankName(*Ty).size()); };
  if (Rank(Left) == Rank(Right)) {
    // Of two signed types, one may carry -fwrapv.
    return Right->Wraps && Left->Signed && (!Right->Signed || !Left->Wraps) ? Right : Left;
  }
  const TypeRef &High = Rank(Left) > Rank(Right) ? Left : Right;
  const TypeRef &Low = Rank(Left) > Rank(Right) ? Right : Left;
  return !Low->Signed && Low->Size == High->Size ? unsignedOf(High) : High;
}

TypeRef Dialect::widestType(bool Signed) const {
  return hasLongLong() ? integerType(64, Signed) : integerNamed("long", LongBits, Signed);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
TypeRef Dialect::unsignedType(const TypeRef &Integer) const {
  return unsignedOf(promoted(Integer));
}

} // namespace loopwright::ir
