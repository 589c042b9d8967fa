// Reads C expressions and loop headers as polynomials, and records where C could differ.
#pragma once

#include "analysis/Site.h"

namespace loopwright::analysis {

/// Whether `N` stays a leaf, so that code generated from the result says `N` too.
enum class Names : std::uint8_t { Resolve, Keep };

/// What cannot be read becomes a leaf: the expression itself if it is steady, or else an unknown.
Value valueOf(const ir::NodeRef &Expression, const Site &At, Names Constants = Names::Resolve);
/// The same, but it may be Modular.
Value residueOf(const ir::NodeRef &Expression, const Site &At);
/// A leaf that stands for one evaluation of an expression, and cannot be written.
bool isUnknown(const ir::NodeRef &Leaf);

struct Relation {
  /// Compared with zero: at least zero, or zero if IsEquality.
  Value Difference;
  bool IsEquality = false;
  bool Negated = false;

  Formula formula() const;
};
/// An integer comparison, or an integer that is tested for zero.
std::optional<Relation> relationOf(const ir::NodeRef &Condition, const Site &At,
                                   Names Constants = Names::Resolve);

struct Outcomes {
  /// Each is implied by that outcome. If Exact, they are each other's opposites.
  Formula IfTrue;
  Formula IfFalse;
  bool Exact = false;
};
Outcomes outcomesOf(const ir::NodeRef &Condition, const Site &At);

struct Counting {
  Range Values;
  bool DeclaresCounter = false;
  /// At least zero if the counter's type holds its value after the last iteration. A loop that
  /// runs to its end without undefined behaviour shows this by itself.
  Poly ExitFits;
};
/// Throws a Refusal that says why the loop is not counted. It may add to the guard.
Counting countingOf(const ir::NodeRef &Loop, const Site &Before);
std::optional<Range> rangeOf(const ir::NodeRef &Loop, const Site &Before);

} // namespace loopwright::analysis
