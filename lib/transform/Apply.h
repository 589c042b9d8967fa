// Applies the directives of one region to its tree.
#pragma once

#include "directive/Directive.h"
#include "ir/Refusal.h"
#include "ir/Scope.h"

namespace loopwright::transform {

struct Options {
  bool AllowGuards = true;
  /// A refused directive of our own stays before its loop. A foreign one always does.
  bool KeepRefused = true;
  unsigned MaxFactor = 1024;
  /// The most nodes that a rewritten region may have.
  std::size_t MaxNodes = 1'000'000;
};

struct Request {
  unsigned LoopId = 0;
  directive::Directive What = {};
};

enum class Status : std::uint8_t { Applied, Guarded, Refused, Unchanged };

struct Outcome {
  Status Is = Status::Unchanged;
  /// Set if Refused.
  std::optional<ir::Refusal> Refused = {};
  /// The clauses that were applied: for `auto`, those that it chose.
  std::string Clauses = {};
  /// The text of the run-time check.
  std::string Guard = {};
  /// What the user may want to know: the range of a split, why a loop was left alone.
  std::vector<std::string> Remarks = {};
};

struct Rewritten {
  /// Null if nothing was applied.
  ir::NodeRef Tree;
  /// One for each request, in their order.
  std::vector<Outcome> Outcomes;
};

/// Tree is a Flat block: the outermost loop that has a directive, and for `fuse` the trivia and
/// the loop after it. The requests for one loop are listed from the nearest outward. Never throws.
Rewritten apply(const ir::NodeRef &Tree, const std::vector<Request> &Requests,
                const ir::Scope &Around, const Options &Limits);

} // namespace loopwright::transform
