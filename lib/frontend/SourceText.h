// A file as it is written, with its comments, preprocessor lines and hidden text.
#pragma once

#include "frontend/Recorder.h"

#include <llvm/ADT/ArrayRef.h>

namespace loopwright::frontend {

/// The bytes [Begin, End) of a file.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;

  bool contains(const Span &Inner) const { return Begin <= Inner.Begin && Inner.End <= End; }
  bool operator==(const Span &) const = default;
};

/// A preprocessor line is one token. Else stands for `#elif` too.
enum class Lexeme : std::uint8_t { Word, Other, Comment, If, Else, Endif, Pragma, OtherLine };

struct RawToken : Span {
  Lexeme Is = Lexeme::Other;
  /// It is in an inactive arm. Never set on the lines of an `#if` group.
  bool Hidden = false;
  /// The innermost `#if` group that it is in or is a line of; -1 for none.
  int Group = -1;

  bool isConditional() const { return Is >= Lexeme::If && Is <= Lexeme::Endif; }
  bool isLine() const { return Is >= Lexeme::If; }
  /// The parser, or a macro, gets it.
  bool isCode() const { return Is <= Lexeme::Other && !Hidden; }
};

/// From the `#if` to the end of the `#endif`.
struct IfGroup : Span {
  int Parent = -1;
  bool HasElse = false;
};

class SourceText {
public:
  SourceText(const Recorder &Seen, clang::FileID File);

  clang::FileID id() const { return File; }
  clang::SourceLocation location(unsigned Offset) const { return Start.getLocWithOffset(Offset); }
  llvm::StringRef text() const { return Text; }
  llvm::StringRef text(Span Part) const { return Text.slice(Part.Begin, Part.End); }
  const IfGroup &group(int Index) const { return Groups[Index]; }

  /// Those that begin within the span.
  llvm::ArrayRef<RawToken> tokens(Span Part) const;
  llvm::ArrayRef<RawToken> before(unsigned Offset) const { return tokens({0, Offset}); }
  llvm::ArrayRef<RawToken> from(unsigned Offset) const { return tokens({Offset, ~0U}); }

  /// What a Pragma line or a comment that is a directive says; otherwise its Text is empty.
  PlainLine pragmaOf(const RawToken &Token) const;
  /// The end of the parentheses that open next after the offset; the offset if none do.
  unsigned endOfParentheses(unsigned Offset) const;
  /// Whether the word follows `.`, `->` or `::`.
  bool isQualified(const RawToken &Word) const;
  /// The white space at the start of the line that holds the offset.
  llvm::StringRef indentAt(unsigned Offset) const;
  /// With the indentation and the line end if nothing else is on its lines; otherwise with the
  /// blanks after it.
  Span withBlanks(Span Part) const;

private:
  void lex();
  void addLine(Span Line);
  void hide(Span Part);
  unsigned lineStart(unsigned Offset) const;

  const clang::LangOptions &Language;
  clang::FileID File;
  clang::SourceLocation Start;
  llvm::StringRef Text;
  std::vector<RawToken> Tokens;
  std::vector<IfGroup> Groups;
  std::vector<unsigned> LineStarts;
  int OpenGroup = -1;
};

/// The identifiers in a text.
std::vector<llvm::StringRef> wordsOf(llvm::StringRef Text);

} // namespace loopwright::frontend
