// Collects output a line at a time: indentation, wrapping and `#line`.
#pragma once

#include "emit/Print.h"

namespace loopwright::emit {

/// `#line 12 "a.c"`, without a line end.
std::string lineMarker(unsigned Line, llvm::StringRef File);

/// Moves lines that were written at one indentation to another.
struct Shift {
  std::string From;
  std::string To;

  std::string applied(llvm::StringRef Indent) const;
};

class Writer {
public:
  explicit Writer(Layout Style);

  const Layout &style() const { return Style; }
  /// Of the current line.
  std::string indent() const;

  /// Text without a line end.
  void write(llvm::StringRef Text);
  /// Text of any number of lines. Without a shift they stay where they are. The user's lines keep
  /// their ends.
  void writeLines(llvm::StringRef Text, const Shift *Move, bool Generated);
  /// Keeps the next token from joining the last.
  void separate() { Separate = true; }
  /// A space at which a long line may break. Shallow ones break first.
  void space(unsigned Depth);

  void newline(llvm::StringRef Indent);
  /// Like newline, but uses the current line if it is blank.
  void freshLine(llvm::StringRef Indent);
  /// Moves to where a preprocessor line can start.
  void startDirective();
  /// A whole preprocessor line.
  void directive(llvm::StringRef Text);
  /// Nothing more may stand on this line.
  void closeLine() { Closed = true; }
  bool isClosed() const { return Closed; }

  /// Makes the next token stand on this line of the user's file, unless that is 0.
  void mark(unsigned SourceLine);
  std::string finish();

private:
  struct Break {
    std::size_t Offset;
    unsigned Depth;
  };

  bool isBlank() const;
  void endLine(llvm::StringRef Ending);
  void flushWrapped();

  Layout Style;
  std::string Done;
  std::string Line;
  std::vector<Break> Breaks;
  /// The current line as the compiler will count it, where that is certain.
  std::optional<unsigned> Number;
  /// The first line continues one of the file, and its indentation is already there.
  bool First = true;
  bool Closed = false;
  bool Separate = false;
};

bool isDirective(llvm::StringRef Line);

} // namespace loopwright::emit
