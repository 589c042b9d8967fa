// `reassociate(N)`: the copies of an unrolled body share N partial results of each floating-point
// sum or product, and so need not wait for each other.
//
//   s += a[i]; s += a[i + 1];   =>   s += a[i]; s1 += a[i + 1];   and after the loop   s += s1;
//
// A result that anything in the loop may look at keeps its one accumulator.
#pragma once

#include "transform/PlainLoop.h"

namespace loopwright::transform {

class Accumulators {
public:
  /// Does nothing unless the directive has `reassociate`.
  Accumulators(const PlainLoop &Loop, unsigned Copies, Context &Ctx);

  /// The statements before and after the copies.
  ir::NodeRef declarations() const;
  ir::NodeRef total() const;
  ir::NodeRef inCopy(const ir::NodeRef &Body, unsigned Copy) const;

private:
  struct Reduction {
    /// An lvalue, which is also the first accumulator and so holds the start value.
    ir::NodeRef Target;
    /// Add or Mul.
    ir::Op Operator = ir::Op::Add;
    std::vector<ir::VariableRef> Others = {};
  };

  std::vector<Reduction> Reductions;
};

} // namespace loopwright::transform
