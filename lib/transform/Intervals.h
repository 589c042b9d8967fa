// Follows the ranges of integers through straight-line code. It counts the trips of a loop by
// running its header, whatever the step is: `i += 2`, `gap >>= 1`, `n--` in the condition.
#pragma once

#include "ir/Scope.h"

namespace loopwright::transform {

struct Interval {
  ir::Wide Low = 0;
  ir::Wide High = 0;

  /// Every value of an integer type.
  static Interval of(const ir::Type &Ty);
  bool isPoint() const { return Low == High; }
  bool within(const Interval &Other) const { return Other.Low <= Low && High <= Other.High; }
};

/// A condition that steps a variable, taken apart: `i-- > 0` is `i > 0` and then `i--`.
struct SteppingTest {
  ir::NodeRef Test;
  /// Null if it steps none.
  ir::NodeRef Step = {};
};
SteppingTest steppingTestOf(const ir::NodeRef &Condition);

class Intervals {
public:
  explicit Intervals(const ir::Dialect &Language) : Language(Language) {}

  /// Of a pure expression of an integer type.
  Interval of(const ir::NodeRef &Expression) const;
  std::optional<bool> decide(const ir::NodeRef &Condition) const;

  void assume(const ir::NodeRef &Condition, bool Holds = true);
  /// Moves to the end of a statement or expression, or to a `continue` in it.
  void run(const ir::NodeRef &Code);

  struct Verdict {
    std::optional<bool> Holds;
    /// The operands of `&&` that must still be evaluated; null if there are none.
    ir::NodeRef Left = {};
  };
  /// Evaluates a loop's condition, which may be null, and moves on to where it has held.
  Verdict pass(const ir::NodeRef &Condition);

private:
  Interval compute(const ir::NodeRef &N) const;
  Interval computeBinary(const ir::NodeRef &N) const;
  Interval computeConditional(const ir::NodeRef &N) const;
  void narrow(const ir::NodeRef &Expression, ir::Op Operator, const Interval &Other);
  void store(const ir::NodeRef &Code, const ir::VariableRef &Var, const ir::NodeRef &Value);
  void forget(const ir::NodeRef &Code);

  ir::Dialect Language;
  /// A later fact about an expression is the sharper one.
  std::vector<std::pair<ir::NodeRef, Interval>> Facts;
};

} // namespace loopwright::transform
