// Keeps what the preprocessor knows and the AST does not: pragmas, comments, hidden text, what
// macros expand to, and where statements end. System headers are left out.
#pragma once

#include "directive/Dialects.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <map>
#include <memory>

namespace clang {
class IdentifierInfo;
class LangOptions;
class Preprocessor;
} // namespace clang

namespace loopwright::frontend {

/// The tokens of a preprocessor line on one line, without comments and splices.
struct PlainLine {
  std::string Text;
  /// Where each token is in Text, and in the source from the start of the line.
  std::vector<std::pair<unsigned, unsigned>> Starts;
};
/// Reads to the end of the line. Source runs to the end of its buffer.
PlainLine readPlainLine(llvm::StringRef Source, const clang::LangOptions &Language);

/// For `// loopwright: ...`, the pragma that it stands for; otherwise its Text is empty.
PlainLine readComment(llvm::StringRef Comment);

/// A pragma, or a comment that is a directive.
struct SeenPragma {
  PlainLine Line;
  directive::Pragma Meaning;
  /// In a file: the `#`, the comment, the `_Pragma` or the macro that wraps it.
  clang::SourceLocation Where;
  /// What Line.Starts counts from; invalid for a `_Pragma`.
  clang::SourceLocation TextStart = {};
  /// The next token that the parser gets.
  clang::SourceLocation Next = {};
};

struct ExpandedName {
  clang::SourceLocation Where;
  const clang::IdentifierInfo *Name = nullptr;
  /// It follows `.`, `->` or `::`, so it names no local.
  bool Qualified = false;
};

/// A macro's name in a file. The flags cover the macros that its definition uses.
struct Invocation {
  clang::SourceLocation LastToken = {};
  /// Only for the outermost invocation, which has those of its arguments too.
  std::vector<ExpandedName> Names = {};
  bool GivesTokens = false;
  bool GivesPragma = false;
  bool Stringifies = false;
  bool Pastes = false;
  bool Counts = false;
  /// Its expansion must not be written out: it is a function-like macro of a system header, or
  /// gives the name of a macro, which would then be expanded again.
  bool StaysWhole = false;
};

class Recorder : public std::enable_shared_from_this<Recorder> {
public:
  /// A preprocessor has one token watcher, so all who ask share one recorder.
  static std::shared_ptr<Recorder> attachedTo(clang::Preprocessor &PP);

  explicit Recorder(clang::Preprocessor &PP) : PP(PP) {}

  clang::Preprocessor &PP;
  std::deque<SeenPragma> Pragmas;
  std::multimap<clang::SourceLocation, const SeenPragma *> PragmasAt;
  std::map<clang::SourceLocation, Invocation> Invocations;
  std::map<clang::FileID, std::vector<clang::SourceRange>> Skipped;
  /// For each token before a semicolon, that semicolon.
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> SemicolonAfter;
  /// For each colon, the token before it.
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> BeforeColon;
};

} // namespace loopwright::frontend
