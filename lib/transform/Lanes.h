// Which parts of a vectorised loop's body differ between its lanes.
#pragma once

#include "analysis/Dependence.h"

namespace loopwright::transform {

class Nest;
struct Target;

/// The body with a variable for each member of its small local structs, and without the locals
/// that only name an index, pointer or reference which follows the counter.
ir::NodeRef preparedForLanes(const Target &Loop, Nest &Whole);

/// A sum or product in an outer variable, of which each lane may keep a part of its own.
struct Partial {
  ir::VariableRef Total;
  ir::VariableRef Part;
  ir::Op Operator = ir::Op::Add;
};
/// The body with a local for each such variable, which starts at the operator's identity.
ir::NodeRef withPartials(const Target &Loop, Nest &Whole, std::vector<Partial> &Found);

class Lanes {
public:
  explicit Lanes(const Target &Loop);

  bool varies(const ir::NodeRef &Code) const;
  bool isLocal(const ir::VariableRef &Var) const { return Locals.contains(Var); }
  /// Gives the variable lanes, and all that is computed from it.
  void spreadFrom(const ir::VariableRef &Var);
  /// Whether the lanes can run this statement's parts in step: a block, an `if`, or a loop whose
  /// header they share.
  bool canShare(const ir::NodeRef &Statement) const;
  /// The position of the statement that a lane runs alone if it must: the outermost `if` around the
  /// reference whose test varies, or else its own statement.
  analysis::Path unitOf(const analysis::Path &Position) const;

  /// The counter, and the locals that have a value for each lane.
  analysis::Variables Varying;

private:
  bool spread(const ir::NodeRef &Statement, bool Diverged);

  ir::NodeRef Loop;
  analysis::Variables Locals;
};

} // namespace loopwright::transform
