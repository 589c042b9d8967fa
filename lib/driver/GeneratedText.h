// The text of a file that is written for a compiler.
#pragma once

#include "driver/Result.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace loopwright::driver {

/// The line ends in the text, and nothing else.
std::string lineEndsOf(llvm::StringRef Text);

/// Given the name in a quoted `#include`, returns the name to write.
using IncludeMap = llvm::function_ref<std::string(llvm::StringRef)>;

/// Applies the file's edits, takes out every directive of ours that is left, in inactive arms and
/// in macros too, and maps the quoted includes. With markers every line keeps its number.
std::string generatedText(const File &Source, IncludeMap Map, bool LineMarkers);

/// Puts a `#line` that names the user's file at the top, after any byte order mark.
std::string withLeadingMarker(llvm::StringRef Text, llvm::StringRef Name);

} // namespace loopwright::driver
