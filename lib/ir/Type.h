// The types of expressions and variables, as far as rewriting needs them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace loopwright::ir {

struct Type;
using TypeRef = std::shared_ptr<const Type>;

enum class TypeKind : std::uint8_t {
  Void,
  Bool,
  /// A standard integer or character type of at most 64 bits. Enumerations are Other.
  Integer,
  /// A mathematical integer. Only generated code has it, until transform/LowerExact.
  Exact,
  Floating,
  Pointer,
  Array,
  Record,
  /// std::vector (not of bool), std::array or std::span: contiguous elements.
  Container,
  /// A GCC/Clang vector that the tool declares.
  Vector,
  Other,
};

/// Where a container keeps its elements.
enum class Elements : std::uint8_t { Owned, Inline, Viewed };

struct Field {
  std::string Name;
  TypeRef Ty;
};

struct Type {
  TypeKind Kind = TypeKind::Other;
  /// The unqualified type as the user named it: `Prefix x Suffix` declares x. Prefix is empty
  /// where the type cannot be named at the loop.
  std::string Prefix = {};
  std::string Suffix = {};
  /// The unqualified canonical spelling. Two types are the same if this is.
  std::string Canonical = {};
  /// In bytes; 0 if unknown or variable.
  std::uint64_t Size = 0;
  bool Signed = false;
  /// Overflow is defined: the type is unsigned, or the flags say -fwrapv.
  bool Wraps = false;
  bool Const = false;
  /// volatile or atomic: each access is observable.
  bool Volatile = false;
  /// An access of this type may touch an object of any type: characters, std::byte, may_alias.
  bool AliasesAll = false;
  bool Union = false;
  /// Copying copies bytes and destroying does nothing.
  bool Trivial = true;
  /// Of a pointer, array, container or vector.
  TypeRef Element = {};
  /// Of an array, std::array or vector, where it is constant.
  std::optional<std::int64_t> Count = {};
  Elements Storage = Elements::Owned;
  /// Only for a small trivial struct whose members are all public and arithmetic.
  std::vector<Field> Fields = {};

  bool is(TypeKind K) const { return Kind == K; }
  bool isIntegral() const { return is(TypeKind::Integer) || is(TypeKind::Bool); }
  bool isArithmetic() const { return isIntegral() || is(TypeKind::Floating); }
  bool isScalar() const { return isArithmetic() || is(TypeKind::Pointer); }
  unsigned bits() const { return static_cast<unsigned>(Size * 8); }
  /// The type's name in a cast.
  std::string name() const { return Prefix + Suffix; }
};

/// Holds every value of every integer type, and sums and small multiples of them.
using Wide = __int128;

Wide minimumOf(const Type &Integer);
Wide maximumOf(const Type &Integer);
/// The value after a conversion to the integer type.
Wide wrapped(Wide Value, const Type &Integer);
std::string toString(Wide Value);
bool sameType(const TypeRef &A, const TypeRef &B);

TypeRef voidType();
TypeRef boolType();
TypeRef intType();
TypeRef exactType();
/// `signed char`, `short`, `int` or `long long`, or their unsigned forms.
TypeRef integerType(unsigned Bits, bool Signed);
TypeRef doubleType();
TypeRef pointerTo(const TypeRef &Element);
TypeRef arrayOf(const TypeRef &Element, std::int64_t Count);
TypeRef withConst(const TypeRef &Ty, bool Const);
/// The type after C's integer promotions.
TypeRef promoted(const TypeRef &Ty);
/// The type after C's usual arithmetic conversions. Exact wins over every integer type.
TypeRef commonType(const TypeRef &A, const TypeRef &B);

} // namespace loopwright::ir
