// Why a directive is not applied.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/StringRef.h>

namespace loopwright::ir {

/// The report prints these as stable codes.
enum class Reason : std::uint8_t {
  /// The directive itself is wrong for this loop. It is an error, not a warning.
  Malformed,
  NotCounted,
  Shape,
  EarlyExit,
  SideEffect,
  Dependence,
  Aliasing,
  UnknownAccess,
  NotCopyable,
  InMacro,
  HiddenText,
  OwnedByPragma,
  Template,
  NeedsGuard,
  Limit,
  Internal,
};

/// "not-counted" for NotCounted, and so on.
llvm::StringRef codeOf(Reason Why);

struct Note {
  Place Where;
  std::string Message;
};

/// Thrown inside analysis, transform and emit, and returned as a value from their entry points,
/// so that it never passes a frame of Clang's.
struct Refusal {
  Reason Why = Reason::Internal;
  /// Starts in lower case and names the cause: "the body may change the bound 'n'".
  std::string Message = {};
  /// Unset where the directive itself is the place.
  Place Where = {};
  std::vector<Note> Notes = {};
};

/// Throws a Refusal at the first place that the node, which may be null, or a descendant has.
[[noreturn]] void refuse(Reason Why, const NodeRef &At, std::string Message,
                         std::vector<Note> Notes = {});
Place placeOf(const NodeRef &N);

} // namespace loopwright::ir
