// From a parsed clause to the loops that it acts on and the transformation that it names.
#pragma once

#include "transform/Nest.h"

namespace loopwright::transform {

/// The source loops that a directive governs: its own and those inside it.
using LoopIds = std::set<unsigned>;
LoopIds loopIdsIn(const ir::NodeRef &Code);

/// The main loops among Ids with this counter, or the outermost ones if Name is empty. They come
/// last first, so that replacing one leaves the positions of the others valid.
std::vector<analysis::Path> findLoops(const ir::NodeRef &Tree, const LoopIds &Ids,
                                      const std::string &Name, bool InColdPieces = false);

/// Reads the clauses that hold for the whole directive into the context, and returns the loops
/// with what `assume` says about them.
ir::NodeRef applySettings(const ir::NodeRef &Loops, const std::vector<directive::Clause> &Clauses,
                          Context &Ctx);

enum class Engine : std::uint8_t {
  /// It transforms nothing.
  Setting,
  /// It takes any loop, in plain C.
  InOrder,
  /// It computes ranges, and keeps the order.
  Ranges,
  Reorders,
};
Engine engineOf(const directive::Clause &Clause);

/// For `split`, returns the number of tests removed.
unsigned applyToNest(Nest &Whole, const directive::Clause &Clause, const LoopIds &Ids);
ir::NodeRef applyInOrder(const ir::NodeRef &Tree, const directive::Clause &Clause,
                         const LoopIds &Ids, bool InColdPieces, Context &Ctx);

} // namespace loopwright::transform
