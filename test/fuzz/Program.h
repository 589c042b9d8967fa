// Random loop nests with directives, and the programs that run them.
#pragma once

#include "fuzz/Choices.h"
#include "support/Rewrite.h"

#include <llvm/ADT/ArrayRef.h>

namespace loopwright::fuzz {

enum class Language : std::uint8_t { C89, C11, Cxx17 };

/// What the nests of one program share.
struct Setup {
  Language Written = Language::C11;
  test::Arguments Flags = {};
  /// The transforming clauses to draw from.
  std::vector<std::string> Clauses = {};
};

struct Nest {
  /// The function with the loops, and `run@`, which calls it. `@` stands for the nest's number.
  std::string Text;
  /// The names of its transforming clauses.
  std::vector<std::string> Clauses;
};

std::vector<std::string> allClauses();

/// The nest has no undefined behaviour for any size and overlap that the program gives it.
Nest generate(Choices From, const Setup &Given);

/// It prints a line with a hash for each nest, starting at the one that its argument names.
test::Source programOf(llvm::ArrayRef<Nest> Nests, const Setup &Given);
/// The nest that holds this line of a program's text, before or after rewriting.
std::size_t nestAt(llvm::StringRef Text, unsigned Line);

} // namespace loopwright::fuzz
