// Reads a `for` loop's header as a counter, a start, a bound and a step. This is only its form:
// whether the body leaves them alone and whether the counter wraps is for the caller to show.
#pragma once

#include "ir/Node.h"

namespace loopwright::analysis {

struct Header {
  /// An integer or a pointer.
  ir::VariableRef Counter;
  /// The value that the init gives it, which may be computed after OtherInits. Null if the init
  /// does not set it, or not in a way that can come last: OtherInits then holds all of the init.
  ir::NodeRef Start;
  bool DeclaresCounter = false;
  /// The condition is `Tested Comparison Bound`, turned round if need be. Tested is a Load of the
  /// counter, perhaps converted or with an offset (`i + 3 < n`); both have the compared type.
  ir::NodeRef Tested;
  ir::Op Comparison = ir::Op::Less;
  ir::NodeRef Bound;
  /// The other operands of an `&&` condition.
  ir::Nodes OtherConditions;
  /// What a trip adds to the counter, or subtracts if Subtracts.
  ir::NodeRef Stride;
  bool Subtracts = false;
  /// The same with its sign, where it is constant.
  std::optional<ir::Wide> Step;
  /// The rest of the init (statements) and of the increment (expressions), in their order.
  ir::Nodes OtherInits;
  ir::Nodes OtherIncrements;
};

/// Empty unless the loop is a `for` whose increment steps a variable that its condition tests.
std::optional<Header> headerOf(const ir::NodeRef &Loop);

/// `x++`, `x -= s`, `x = s + x` and the like, on an integer or a pointer.
struct Stepping {
  ir::VariableRef Var;
  ir::NodeRef Stride;
  bool Subtracts = false;
  /// With its sign, where it is constant. Adding UINT_MAX to an `unsigned` is a step of -1.
  std::optional<ir::Wide> Step;
};
std::optional<Stepping> steppingOf(const ir::NodeRef &Expression);

/// `Left Operator Right` for `<`, `<=`, `>`, `>=` and `!=`. An integer `n` alone is `n != 0`.
struct Comparison {
  ir::NodeRef Left;
  ir::Op Operator = ir::Op::Less;
  ir::NodeRef Right;

  Comparison mirrored() const;
};
std::optional<Comparison> comparisonOf(const ir::NodeRef &Condition);

/// The operands of a chain of `,` or `&&`, or the expression alone; none for null.
ir::Nodes operandsOf(const ir::NodeRef &Expression, ir::Op Chain);

/// A loop's init, which may be null, as statements that each do one thing.
ir::Nodes partsOfInit(const ir::NodeRef &Init);

} // namespace loopwright::analysis
