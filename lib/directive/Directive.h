// A parsed directive, whichever way it was written.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/StringRef.h>

#include <variant>

namespace loopwright::directive {

enum class ClauseKind : std::uint8_t {
  Unroll,
  Remainder,
  Peel,
  Split,
  Unswitch,
  Jam,
  Interchange,
  Tile,
  Distribute,
  Fuse,
  Reverse,
  Skew,
  Pack,
  Vectorize,
  Auto,
  Assume,
  Reassociate,
};

/// `j:4` has both parts. `j`, `4`, `full` and `noalias(a, b)` have only Text.
struct Argument {
  std::string Loop = {};
  std::string Text = {};
};

struct Clause {
  ClauseKind Kind = ClauseKind::Auto;
  std::vector<Argument> Arguments = {};
};

enum class Origin : std::uint8_t {
  /// `#pragma loopwright`, its `_Pragma` or its comment.
  Own,
  /// Another tool's pragma.
  Foreign,
  /// `--at`
  Placed,
  /// `--all`: a refusal is reported without a warning.
  Sweep,
};

struct Directive {
  std::vector<Clause> Clauses = {};
  Origin From = Origin::Own;
  /// Where it cannot be applied, the loop is "unchanged" and not "refused": `#pragma unroll`.
  bool Optional = false;
  ir::Place Where = {};
  /// The lines that stand before the loop again if the directive has to stay.
  std::string Source = {};
};

struct SyntaxError {
  std::string Message;
  /// Into the parsed text.
  std::size_t Offset = 0;
};

/// Parses `unroll(4) remainder(prolog)`, and checks the number and form of the arguments.
std::variant<std::vector<Clause>, SyntaxError> parseClauses(llvm::StringRef Text);
llvm::StringRef nameOf(ClauseKind Kind);
/// The text that parses to these clauses.
std::string toString(const std::vector<Clause> &Clauses);

} // namespace loopwright::directive
