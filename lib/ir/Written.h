// Relates a tree to the text that it prints as.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/DenseSet.h>

namespace loopwright::ir {

/// The node under any Load, Access and implicit Cast, which have no text of their own.
const NodeRef &written(const NodeRef &N);
bool hasSlot(const Node &N, int Slot);
/// For each child, whether it is printed: the node has no spelling, or a slot for it.
std::vector<bool> writtenChildren(const Node &N);
/// A literal from literal(), which has no spelling to preserve.
bool isGeneratedLiteral(const Node &N);
/// Whether the text of one would do for the other.
bool readsAlike(const NodeRef &A, const NodeRef &B);
/// As withChildren, for children that play the same parts as before: a statement keeps its layout.
NodeRef withChildrenInPlace(const NodeRef &N, Nodes Children);

struct ArgumentUse {
  const Macro::Argument *Written = nullptr;
  /// What stands in the meaning now.
  NodeRef Now;
  /// The macro puts it between parentheses or brackets.
  bool Enclosed = false;
};

/// Each use of an argument in a Macro node. Empty if the meaning has changed elsewhere too.
std::optional<std::vector<ArgumentUse>> argumentUses(const Node &Invocation);

using NodeSet = llvm::DenseSet<const Node *>;
/// The nodes that stand at those uses.
NodeSet argumentsOf(const Node &Invocation);

} // namespace loopwright::ir
