// The text side of a translation unit: its files, and the pragmas before a statement.
#pragma once

#include "frontend/Frontend.h"
#include "frontend/SourceText.h"

#include <llvm/ADT/StringSet.h>

namespace clang {
class SourceManager;
} // namespace clang

namespace loopwright::frontend {

/// A directive among the lines before a loop.
struct WrittenDirective {
  const SeenPragma *Seen = nullptr;
  /// See directive::Directive::Source.
  std::string Source = {};
};

/// The pragmas that belong to a loop, with the comments and `#if` lines among them.
struct Preamble {
  /// Of the first of them, or of the statement if there are none.
  unsigned Begin = 0;
  /// Of the pragmas before those which make a construct of the statement, as `omp critical` does.
  unsigned ConstructBegin = 0;
  /// From the top down.
  std::vector<WrittenDirective> Directives = {};
  std::vector<std::string> OtherPragmas = {};
  std::vector<Span> Comments = {};
  unsigned OwnedLoops = 0;
  bool LeavesLoop = false;
};

class Sources {
public:
  Sources(std::shared_ptr<const Recorder> Recorded, bool ForeignPragmas);

  const Recorder &seen() const { return *Seen; }
  const clang::SourceManager &manager() const { return SM; }
  const SourceText &file(clang::FileID File);
  ir::Place place(clang::SourceLocation Where) const;
  /// The offset after the token, which is in a file.
  unsigned endOfToken(clang::SourceLocation Token) const;

  /// The text of the tokens, after leaving so many macro arguments for where they are written.
  /// Empty if they are only a part of a macro's expansion.
  std::optional<TextRange> locate(clang::SourceRange Tokens, unsigned Arguments = 0) const;
  /// Where the tokens are written, if they are in one use of a macro's argument; else invalid.
  clang::SourceRange leaveArgument(clang::SourceRange Tokens) const;
  /// The object-like macro that gives exactly these tokens, or empty.
  llvm::StringRef macroFor(clang::SourceRange Tokens) const;

  /// Whether the pragma is a directive under the options.
  bool takes(const directive::Pragma &Meaning) const {
    return Meaning.Own || (ForeignPragmas && Meaning.isDirective());
  }
  /// What stands before the token at the offset. For another statement than a loop, only
  /// directives belong to it.
  Preamble preamble(const SourceText &Text, unsigned Offset, bool IsLoop) const;
  /// The pragma's own text; empty if the macro that gives it gives code too.
  Span spanOf(const SourceText &Text, clang::SourceLocation Pragma) const;
  Removal removalOf(const SeenPragma &Directive);
  /// The word, and the identifiers, `?` and `:` that it may expand to there.
  void addWithExpansion(llvm::StringRef Word, clang::SourceLocation Where,
                        llvm::StringSet<> &Into) const;

private:
  std::shared_ptr<const Recorder> Seen;
  const clang::SourceManager &SM;
  bool ForeignPragmas;
  std::map<clang::FileID, SourceText> Files;
};

} // namespace loopwright::frontend
