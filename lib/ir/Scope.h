// What surrounds a loop: the language, the target and the enclosing function.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/StringRef.h>

namespace loopwright::ir {

struct Dialect {
  bool Cxx = false;
  /// The standard's year: 1989, 1999, 2011, ...; 1998, 2011, ...
  unsigned Year = 2011;
  bool Cuda = false;
  bool StrictAliasing = true;
  unsigned IntBits = 32;
  unsigned LongBits = 64;
  unsigned PointerBits = 64;
  /// The widest vectors that the flags enable; 0 if the target has none that the tool knows.
  unsigned VectorBytes = 0;
  unsigned VectorRegisters = 0;
  /// The feature macro of those vectors: `__SSE2__`, `__AVX2__`, `__AVX512BW__`, `__ARM_NEON`.
  std::string VectorMacro = {};

  bool hasLongLong() const { return Year >= (Cxx ? 2011U : 1999U); }
  bool mixesDeclarations() const { return Cxx || Year >= 1999; }
  /// `long long` where the standard has it, and otherwise `long`.
  TypeRef widestType(bool Signed) const;
  /// The unsigned type of the same width as the promoted integer type.
  TypeRef unsignedType(const TypeRef &Integer) const;
};

/// Answers questions about the function around a region. Loops are named by LoopInfo::Id.
class Scope {
public:
  virtual ~Scope() = default;

  virtual const Dialect &dialect() const = 0;
  /// A clause's argument as an expression just before the loop, with macros expanded. Throws a
  /// Refusal: Malformed for bad syntax or an unknown name, Template for a dependent constant.
  virtual NodeRef resolve(llvm::StringRef Expression, unsigned LoopId) const = 0;
  /// False only if no path out of the loop, by jump and exception too, reads the value.
  virtual bool isReadAfter(const VariableRef &Var, unsigned LoopId) const = 0;
  /// The constant that an integer variable has whenever the loop is reached, where that is plain.
  virtual std::optional<Wide> valueBefore(const VariableRef &, unsigned) const { return {}; }
  /// Whether declaring this name in the function could clash with, hide or shadow anything.
  virtual bool isNameTaken(llvm::StringRef Name) const = 0;
  /// The function is constexpr, or a lambda that may be.
  virtual bool mayRunAtCompileTime() const = 0;
};

} // namespace loopwright::ir
