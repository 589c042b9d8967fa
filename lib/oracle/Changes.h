// What differs between two versions, and which pieces of the new code have to be seen to run.
#pragma once

#include "oracle/Oracle.h"
#include "oracle/Source.h"

namespace loopwright::oracle {

/// A function's body, a loop's body or an arm of a branch, in the candidate.
struct Piece {
  enum class Need : std::uint8_t {
    Required,
    /// It is one of several copies, and some of those may be out of any input's reach. One piece
    /// with the same Family has to run.
    OneOfFamily,
    Optional,
  };
  Need Needs = Need::Required;
  std::string Family = {};
  /// The piece around it. Pieces count from 1.
  unsigned Parent = 0;
  /// The key of its function.
  std::string Owner = {};
  /// "the remainder loop 'for (; i < n; i++)' in sum, line 12 of the candidate"
  std::string Description = {};
  std::uint64_t Stride = 0;
  bool Ran = false;
  /// The flags, or a template's arguments, may exclude it.
  bool Conditional = false;
  /// It is Conditional, and the compiler left it out.
  bool Excluded = false;
};

struct Changes {
  /// The keys of the candidate's functions that differ, or are new.
  std::vector<std::string> Functions = {};
  /// Something differs that any function may depend on: a type, a macro, a table.
  bool Elsewhere = false;
  /// The name of an exported function that the candidate has lost.
  std::string Lost = {};
  std::vector<Piece> Pieces = {Piece{.Ran = true}};

  /// The outermost pieces that have not run, although they must.
  std::vector<const Piece *> missing(const std::string &Owner = {}) const;
  /// The outermost pieces that have not run, and are excused by their family.
  std::vector<const Piece *> excused(const std::string &Owner = {}) const;
};

/// Puts a probe in the candidate for each piece.
Changes findChanges(const Source &Original, Source &Candidate);

/// Whether the text holds the comment that opens a rewritten block.
bool hasMarker(llvm::StringRef Text);

/// Runs Code, an expression that is false, each time control enters the statement.
void probeEntry(Source &File, const Statement &Where, const std::string &Code);

} // namespace loopwright::oracle
