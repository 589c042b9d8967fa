// What holds throughout one rewritten nest: which values cannot change, where they may be
// evaluated, and the conditions that its guard tests.
#pragma once

#include "analysis/Array.h"
#include "analysis/Footprint.h"
#include "analysis/Formula.h"

namespace loopwright::analysis {

struct ByMeaning {
  bool operator()(const ir::NodeRef &A, const ir::NodeRef &B) const;
};

/// The variable that the lvalue is, or is a part of; null if it is reached through a pointer.
ir::VariableRef wholeVariable(const ir::NodeRef &Lvalue);
/// Whether a store through a pointer could change the lvalue.
bool isInMemory(const ir::NodeRef &Lvalue);
/// The lvalue that this node reads: a Load's operand, or the container that is asked for its size
/// or elements. Null for other nodes.
ir::NodeRef objectReadBy(const ir::NodeRef &N);
/// The variables that the code may change, other than by declaring them.
Variables reassignedIn(const ir::NodeRef &Code);

struct Premises {
  const ir::Dialect *Language = nullptr;
  /// Declared or changed in the nest, or in an earlier form of it.
  Variables Varying;
  Variables Declared;
  Variables Reassigned;
  bool HasLabels = false;
  /// Lvalues in memory that no store of the nest can hit, if its guard holds.
  std::set<ir::NodeRef, ByMeaning> Stable;
  /// Invariant expressions that the original evaluates whenever these are all at least zero.
  std::map<ir::NodeRef, std::vector<Poly>, ByMeaning> Reached;
  /// What the user assumes.
  Formula Assumed;
  /// The guard's conditions on integers, in the order in which they are tested.
  std::vector<Formula> Checks;
  /// The guard's conditions on addresses.
  std::vector<Apart> Separate;
  /// The arrays and variables whose reductions now run in another order.
  std::set<const void *> Commuted;

  /// Takes note of the variables of the nest's current form.
  void observe(const ir::NodeRef &Tree);
  /// The expression has no effect and the same value everywhere in the nest and before it.
  bool isInvariant(const ir::NodeRef &Expression) const;
  bool isInvariant(const Poly &P) const;
  /// It has no effect, and one value wherever its variables are in scope.
  bool isSteady(const ir::NodeRef &Expression, const Variables &Counters) const;
  /// What must be at least zero for the invariant expression to be evaluated before the nest
  /// without a fault that the original lacks. Empty if that cannot be said, or written.
  std::optional<std::vector<Poly>> conditionsToEvaluate(const ir::NodeRef &Expression) const;
  bool canEvaluate(const Poly &P) const;
};

} // namespace loopwright::analysis
