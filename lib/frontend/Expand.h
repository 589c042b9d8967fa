// Expands the macros in a clause's argument, as they are defined at one place.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/TokenKinds.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace loopwright::frontend {

struct Word {
  /// Keywords are raw identifiers too.
  clang::tok::TokenKind Kind = clang::tok::eof;
  std::string Text = {};
  /// Set on the first word that an object-like macro gives: its name, and the number of words.
  std::string Macro = {};
  std::size_t MacroLength = 0;
};

/// Throws a Refusal if a macro's arguments are wrong or the expansion is too long.
std::vector<Word> expand(llvm::StringRef Text, clang::SourceLocation Where,
                         clang::Preprocessor &PP);

} // namespace loopwright::frontend
