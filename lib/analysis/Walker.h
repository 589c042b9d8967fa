// Walks a tree in the order of execution, keeps the Site up to date, and rebuilds what a hook
// changes. What is known after a statement follows from its rewritten form.
#pragma once

#include "analysis/Evaluate.h"

#include <functional>

namespace loopwright::analysis {

/// Child indices from a root. Subtrees are shared, so a node's address is not a position.
using Path = std::vector<unsigned>;

ir::NodeRef nodeAt(ir::NodeRef Root, llvm::ArrayRef<unsigned> Position);
/// A generated Flat block is spliced into the block that it lands in.
ir::NodeRef replacedAt(const ir::NodeRef &Root, llvm::ArrayRef<unsigned> Position,
                       const ir::NodeRef &Statement);

class Walker {
public:
  /// Gives the node's replacement, usually by calling descend.
  using Hook = std::function<ir::NodeRef(const ir::NodeRef &, Walker &)>;

  Walker(Site Start, Hook OnNode) : Here(std::move(Start)), OnNode(std::move(OnNode)) {}

  ir::NodeRef visit(const ir::NodeRef &N) { return N ? OnNode(N, *this) : nullptr; }
  /// Visits the children, but for a lambda's and an Access's subscripts.
  ir::NodeRef descend(const ir::NodeRef &N);
  /// Passes over a statement without visiting it.
  void skip(const ir::NodeRef &Statement);

  Site Here;
  Path Position;

private:
  ir::NodeRef visitChild(const ir::NodeRef &N, unsigned Index);
  ir::NodeRef visitChildren(const ir::NodeRef &N);
  ir::NodeRef visitUnder(const ir::NodeRef &N, unsigned Index, const Outcomes &Test, bool Taken);
  ir::NodeRef descendChoice(const ir::NodeRef &N);
  ir::NodeRef descendSimple(const ir::NodeRef &N);
  ir::NodeRef descendIf(const ir::NodeRef &N);
  ir::NodeRef descendLoop(const ir::NodeRef &N);
  ir::NodeRef descendUnknown(const ir::NodeRef &N);
  void forget(const ir::NodeRef &Code);
  void bind(const ir::VariableRef &Var, const ir::NodeRef &Expression);

  Hook OnNode;
};

/// The value that `x = e`, `x op= e` or `x++` stores, as an expression.
ir::NodeRef storedValue(const ir::NodeRef &Update);

/// The site at the start of the body of a counted loop.
Site inside(const ir::NodeRef &Loop, const Range &Values, Site Before);
/// The site before the statement at this position.
Site siteAt(const ir::NodeRef &Root, const Path &Position, Site Start);

} // namespace loopwright::analysis
