// A source file whose directives can be exchanged.
#pragma once

#include "directive/Scan.h"
#include "driver/Result.h"
#include "schedule/Candidates.h"

namespace loopwright::driver {

/// The clauses for each of the file's tunable directives.
using Choice = std::vector<schedule::Clauses>;

class TunableText {
public:
  /// Takes the directives of the input file, apart from other tools' pragmas.
  explicit TunableText(const Result &Got);
  TunableText(const TunableText &) = delete;
  TunableText &operator=(const TunableText &) = delete;

  const File &file() const { return Source; }
  /// What was applied: for `auto`, the clauses that it chose.
  const Choice &applied() const { return Applied; }
  std::vector<unsigned> loopLines() const;
  /// The source with these directives. One that stood before a function moves to its loops.
  std::string with(const Choice &Chosen) const;
  /// "jam(4)", or with several loops "12: jam(4); 30: split"
  std::string describe(const Choice &Chosen) const;

private:
  struct Slot {
    Position Loop;
    /// Null if it is not in the text.
    const directive::Written *Text = nullptr;
    /// It stands before a function.
    bool Distant = false;
  };
  Edit removal(const directive::Written &Text) const;
  Edit insertion(const Slot &Where, const std::string &Clauses) const;

  File Source;
  std::vector<directive::Written> Directives;
  std::vector<Slot> Slots;
  Choice Applied;
};

/// Only the user's promises: the loops stay as they are.
Choice withoutRewrites(Choice Chosen);

} // namespace loopwright::driver
