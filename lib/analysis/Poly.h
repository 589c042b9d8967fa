// Polynomials over the mathematical integers: the form in which bounds, subscripts and tests are
// reasoned about, free of C's types.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace loopwright::analysis {

using ir::Wide;
struct Atom;
using AtomRef = std::shared_ptr<const Atom>;
using Monomial = std::vector<AtomRef>;

struct MonomialOrder {
  bool operator()(const Monomial &A, const Monomial &B) const;
};

using LeafPredicate = llvm::function_ref<bool(const ir::NodeRef &)>;

class Poly {
public:
  using Terms = std::map<Monomial, Wide, MonomialOrder>;

  Poly(Wide Constant = 0);
  Poly(Monomial Factors, Wide Coefficient);
  /// An integer expression that is not looked into.
  static Poly leaf(ir::NodeRef Expression);
  static Poly of(const ir::VariableRef &Var);

  /// By falling degree, so the constant is last.
  const Terms &terms() const { return Sum; }
  Wide constantTerm() const;
  std::optional<Wide> constant() const;
  /// The atom, if the polynomial is nothing else.
  AtomRef atom() const;

  /// These two look inside compound atoms as well.
  bool anyLeaf(LeafPredicate Matches) const;
  Poly mapLeaves(llvm::function_ref<Poly(const ir::NodeRef &)> Replacement) const;
  bool dependsOn(const ir::VariableRef &Var) const;
  Poly with(const ir::VariableRef &Var, const Poly &Value) const;
  /// C, if this is `C * Var + Rest` and neither C nor Rest depends on Var.
  std::optional<Poly> coefficientOf(const ir::VariableRef &Var) const;

  /// An expression of the exact type.
  ir::NodeRef toNode() const;
  /// The same converted to a type that the caller knows to hold the value.
  ir::NodeRef as(const ir::TypeRef &Ty) const;
  std::string toString() const;

  Poly &operator+=(const Poly &Other);
  friend Poly operator+(Poly A, const Poly &B) { return A += B; }
  friend Poly operator*(const Poly &A, const Poly &B);
  friend Poly operator-(const Poly &A) { return A * -1; }
  friend Poly operator-(const Poly &A, const Poly &B) { return A + -B; }
  friend bool operator==(const Poly &A, const Poly &B);

private:
  void add(const Monomial &Factors, Wide Coefficient);

  Terms Sum;
};

struct Atom {
  /// FloorDiv has a positive divisor. Select is `Operands[0] >= 0 ? Operands[1] : Operands[2]`.
  enum class Form : std::uint8_t { Leaf, Min, Max, FloorDiv, Select };
  Form Is = Form::Leaf;
  ir::NodeRef Leaf = {};
  std::vector<Poly> Operands = {};
};

inline Poly polyOf(const AtomRef &Single) { return {{Single}, 1}; }
Poly minOf(const Poly &A, const Poly &B);
Poly maxOf(const Poly &A, const Poly &B);
Poly floorDiv(const Poly &A, const Poly &Divisor);
Poly ceilDiv(const Poly &A, const Poly &Divisor);
Poly select(const Poly &AtLeastZero, const Poly &Then, const Poly &Else);
/// The compound atom's operation on other operands.
Poly rebuilt(const Atom &Like, const std::vector<Poly> &Operands);

/// The polynomials of which P is the minimum: P itself, unless it holds a min or max.
std::vector<Poly> minimumParts(const Poly &P);

/// The greatest common divisor of the coefficients.
Wide contentOf(const Poly &P);

struct Division {
  Poly Quotient;
  Poly Remainder;
};
/// Takes out of P every term that the divisor's leading term divides.
Division divide(const Poly &P, const Poly &Divisor);

/// P with a guessed size for each leaf. Only choices may rest on it, never legality.
double estimate(const Poly &P, llvm::function_ref<double(const ir::NodeRef &)> Guess);

} // namespace loopwright::analysis
