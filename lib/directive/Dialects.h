// What a pragma means for the statement below it, in our dialect and in those of other tools.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace loopwright::directive {

enum class Binding : std::uint8_t {
  /// `GCC diagnostic`, `omp barrier`
  Nothing,
  /// `omp parallel`, `omp critical`
  Statement,
  /// It must stand directly before a loop. Unknown pragmas are taken to be of this kind.
  Loop,
  /// It stands inside the loop that it is about, as `HLS` pragmas do.
  EnclosingLoop,
  /// `omp fuse` stands before a block of loops.
  LoopSequence,
};

struct Pragma {
  Binding Binds = Binding::Loop;
  bool Own = false;
  /// For parseClauses, if the pragma is a directive. For our own it is the end of the text.
  std::string Clauses = {};
  /// For `omp interchange permutation(...)`: the depths of the loops in their new order, from 1.
  std::vector<unsigned> Permutation = {};
  /// The pragma without what Clauses says, if anything else is left.
  std::string Rest = {};
  bool Optional = false;
  /// `nounroll`, or a count of 0 or 1.
  bool LeavesLoop = false;
  /// How many levels of the nest must stay canonical loops while the pragma stays.
  unsigned OwnedLoops = 0;

  bool isDirective() const { return Own || !Clauses.empty(); }
};

/// Text is what follows `#pragma`, on one line and without comments.
Pragma readPragma(llvm::StringRef Text);

/// The pragma that a macro would give under other flags, judged by the words of its definition and
/// of its arguments. It is never a directive.
Pragma guessPragma(llvm::StringRef Words);

} // namespace loopwright::directive
