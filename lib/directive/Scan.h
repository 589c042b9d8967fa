// Finds our directives in a text, without parsing the language.
#pragma once

#include "directive/Directive.h"

namespace loopwright::directive {

struct Written {
  /// The lines on which it starts and ends.
  unsigned FirstLine = 0;
  unsigned LastLine = 0;
  /// Both are parts of the scanned text.
  llvm::StringRef Whole = {};
  llvm::StringRef ClauseText = {};
  std::vector<Clause> Clauses = {};
};

/// Pragmas, `_Pragma`s, comments, and the comments that open rewritten blocks. It does not know
/// `#if`, and leaves out what is malformed.
std::vector<Written> scan(llvm::StringRef Text);

} // namespace loopwright::directive
