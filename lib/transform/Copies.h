// Copies of a loop's iteration, and the ways to put them together. None needs a `goto`, so all
// work in constexpr functions, past initialisations and VLAs, and with jumps inside macros.
#pragma once

#include "transform/PlainLoop.h"

namespace loopwright::transform {

/// Throws a Refusal if so many copies of the loop's iteration are past a limit.
void checkGrowth(const PlainLoop &Loop, ir::Wide Copies, const Context &Ctx);
void checkGrowth(const ir::NodeRef &Loop, const ir::NodeRef &Copied, ir::Wide Copies,
                 const Context &Ctx);

/// The body in a form whose `continue` goes to its end. Its `break` still leaves the loop around.
ir::NodeRef selfContained(const ir::NodeRef &Body);

/// A copy of the body, ready to stand in a block. Only the first has the long comments.
ir::NodeRef copyOf(const ir::NodeRef &Body, bool IsFirst);

/// Whether a value can replace each use of the variable, with no macro expanded for it and no
/// other overload chosen.
bool takesValue(const ir::NodeRef &Code, const ir::VariableRef &Var, const ir::Dialect &Language);

/// An iteration outside any loop.
struct Iteration {
  /// Where this fails, the loop is over. Null if it is known to hold.
  ir::NodeRef Test;
  ir::Nodes Statements;
};
/// The iterations in their order, and then Tail, which may be null, unless the loop is over.
ir::NodeRef straightLine(const std::vector<Iteration> &Iterations, const ir::NodeRef &Tail);

/// The last iterations of a counted loop, at most Most of them, as straight-line code. Unless the
/// loop is known to end there, the last of them is a loop.
ir::NodeRef lastIterations(const PlainLoop &Loop, unsigned Most, bool Ends, ir::Piece Role);

/// The loop, which runs only a few iterations, with a hint that keeps Clang from unrolling and
/// vectorising it.
ir::NodeRef markedCold(const ir::NodeRef &Loop);

/// `if (!(Condition)) break;`
ir::NodeRef breakUnless(const ir::NodeRef &Condition);
/// The statement, in `do { } while (0)` if it holds a `break`.
ir::NodeRef catchingBreaks(const ir::NodeRef &Statement);

/// A piece of a loop, and a condition that holds after it unless it has ended by `break`.
struct WatchedPiece {
  ir::Nodes Statements;
  /// Null if it has no `break`.
  ir::NodeRef RanOut = {};

  /// Adds a statement that runs unless the piece has ended by `break`.
  void continueWith(const ir::NodeRef &Next);
};
/// StillHolds says that the piece's own condition is true after a `break`.
WatchedPiece watchBreaks(const ir::NodeRef &Piece, bool StillHolds);

} // namespace loopwright::transform
