// One form for `for`, `while`, `do` and range-for, which the clauses of InOrder.h work on.
#pragma once

#include "analysis/Footprint.h"
#include "transform/Context.h"
#include "transform/Intervals.h"

namespace loopwright::transform {

struct PlainLoop {
  /// The loop that this stands for.
  ir::NodeRef Source;
  /// Statements that run once, before Init.
  ir::Nodes Before = {};
  /// Each of these three may be null.
  ir::NodeRef Init = {};
  ir::NodeRef Condition = {};
  ir::NodeRef Increment = {};
  ir::NodeRef Body = {};
  /// False for `do`.
  bool TestsFirst = true;
  /// Of the condition, the body and the increment.
  analysis::Footprint Trip = {};

  bool mayBreak() const { return Trip.Break || Trip.Does.HiddenText; }
  /// Whether it may end in another way than by its condition.
  bool mayLeaveEarly() const { return mayBreak() || Trip.Exit || Trip.Does.MayLeave; }

  /// The condition, the body and the increment, for analysis only.
  ir::NodeRef trip() const;
  /// The increment after the last iteration; null if it only sets variables that die with the loop.
  ir::NodeRef lastIncrement() const;
  /// Adds a statement between the init and the loop.
  void prepare(ir::NodeRef Statement);
  /// A loop that tests first and has no init. Only a Main piece keeps the pragmas.
  ir::NodeRef piece(ir::Piece Role, ir::NodeRef Test, ir::NodeRef Step,
                    const ir::NodeRef &Trips) const;
  /// A piece with the loop's own header, which may be that of a `do`.
  ir::NodeRef rest(ir::Piece Role, const ir::NodeRef &Trips) const;
  /// The statement that replaces the loop: what runs once, and then these statements.
  ir::NodeRef assemble(ir::Nodes Pieces) const;
};

/// Throws a Refusal for a loop that cannot be copied.
PlainLoop plainLoopOf(const ir::NodeRef &Loop, Context &Ctx);
/// The iterators of a range-for, written out.
PlainLoop lowerRangeFor(const ir::NodeRef &Loop, const Context &Ctx);

/// Clears Escapes for the variables of the init that no call can change after all.
void privatizeCounters(PlainLoop &Loop);
/// A loop without an increment, with the constant steps at the end of its body as one.
PlainLoop withStepsInHeader(PlainLoop Loop);

/// Whether this is the loop that `assume` speaks of, and not an inner loop or a piece of it.
bool isAssumedOf(const PlainLoop &Loop, const Context &Ctx);
/// What is known after the init.
Intervals factsOnEntry(const PlainLoop &Loop, const Context &Ctx);
/// Whether anything after the loop may see the value that it leaves in the variable.
bool isSeenAfter(const ir::VariableRef &Var, const PlainLoop &Loop, const Context &Ctx);
/// Throws a Refusal for Why, or for Template if the header may be clear in an instantiation.
[[noreturn]] void refuseHeader(const PlainLoop &Loop, ir::Refusal Why);

} // namespace loopwright::transform
