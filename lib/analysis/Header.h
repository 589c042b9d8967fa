// Reads a `for` loop's header as a counter, a start, a bound and a step. This is only its form:
// whether the body leaves them alone and whether the counter wraps is for the caller to show.
#pragma once

#include "ir/Node.h"

namespace loopwright::analysis {

struct Header {
  /// An integer or a pointer.
  ir::VariableRef Counter;
  /// The value that the init gives it; null if the init does not set it.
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

} // namespace loopwright::analysis
