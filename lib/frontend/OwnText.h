// Finds what a node's own text, the text outside its slots, holds beyond the node's meaning.
#pragma once

#include "frontend/Spell.h"

namespace loopwright::frontend {

struct TextFacts {
  ir::Effects Does;
  std::string Unique;
  std::vector<std::string> Mentions;
  bool Rigid = false;
  /// It has preprocessor lines or pragmas, which printing from the structure would lose.
  bool HasLines = false;
};

class OwnText {
public:
  OwnText(const Sources &All, const SourceText &Text, const Origins &From);

  /// Loop is the innermost loop around the text, in which each `#if` group must be whole.
  void read(Span Part, Span Loop, TextFacts &Into) const;
  /// The flags of all macros that are used in the text; GivesTokens says that there is one.
  Invocation macrosIn(Span Part) const;

private:
  void readLine(const RawToken &Line, Span Loop, TextFacts &Into) const;
  void readHidden(const RawToken &Word, TextFacts &Into) const;
  void readWord(const RawToken &Word, TextFacts &Into) const;

  const Sources &All;
  const SourceText &Text;
  /// The tokens that nodes account for, and where those are written.
  llvm::DenseSet<clang::SourceLocation> Named;
  llvm::DenseSet<clang::SourceLocation> NamedInText;
};

} // namespace loopwright::frontend
