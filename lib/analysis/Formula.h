// Conditions on polynomials, and the questions that isl answers about them. A product of leaves is
// one more unknown to isl, so "satisfiable" may be a false alarm and its opposite never is.
#pragma once

#include "analysis/Poly.h"

namespace loopwright::analysis {

struct Formula {
  enum class Form : std::uint8_t { AtLeastZero, Zero, All, Any };
  /// The default is true.
  Form Is = Form::All;
  Poly Value = {};
  std::vector<Formula> Parts = {};

  bool isTrue() const { return Is == Form::All && Parts.empty(); }
  bool isFalse() const { return Is == Form::Any && Parts.empty(); }
  Formula map(llvm::function_ref<Poly(const Poly &)> Change) const;
  bool anyLeaf(LeafPredicate Matches) const;
  /// The polynomials that are at least zero wherever the formula holds.
  std::vector<Poly> inequalities() const;
};

inline Formula always() { return {}; }
inline Formula never() { return {Formula::Form::Any}; }
Formula atLeastZero(const Poly &P);
Formula isZero(const Poly &P);
Formula operator&&(Formula A, Formula B);
Formula operator||(Formula A, Formula B);
Formula operator!(const Formula &F);

/// Also true if isl runs out of its budget.
bool isSatisfiable(const Formula &F);
/// The least value of P where F holds, if there is one.
std::optional<Wide> minimumWhere(const Formula &F, const Poly &P);
/// A condition on the kept leaves that F implies, as simple as it gets where Context holds.
Formula project(const Formula &F, LeafPredicate Keep, const Formula &Context);

} // namespace loopwright::analysis
