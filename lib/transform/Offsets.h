// Spreads a loop's increment over the copies of its body. A counter that can do so stands still
// for a whole trip, and the copies read `i + 1`, `i + 2`. The others are stepped between them.
#pragma once

#include "analysis/Header.h"
#include "transform/PlainLoop.h"

namespace loopwright::transform {

class Offsets {
public:
  Offsets(const PlainLoop &Loop, unsigned Factor, const Context &Ctx);

  ir::NodeRef inCopy(const ir::NodeRef &Body, unsigned Copy) const;
  /// The statements between two copies.
  ir::NodeRef between() const;
  /// The main loop's increment; null if the loop has none.
  ir::NodeRef afterTrip() const;
  /// Whether the statements between the copies change no variable of this expression.
  bool leavesAlone(const ir::NodeRef &Expression) const;

private:
  /// An operand of the increment's commas, and its step if it stands still.
  struct Part {
    ir::NodeRef Expression;
    std::optional<analysis::Stepping> Still;
  };

  ir::NodeRef Increment;
  unsigned Factor;
  std::vector<Part> Parts;
};

} // namespace loopwright::transform
