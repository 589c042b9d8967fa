// What the pipeline makes of its input, as plain values that outlive the parse.
#pragma once

#include "transform/Apply.h"

#include <llvm/Support/FileSystem/UniqueID.h>

#include <map>
#include <set>

namespace loopwright::driver {

/// A file is the same file through any path or link.
using FileKey = llvm::sys::fs::UniqueID;

struct Position {
  FileKey File = {0, 0};
  unsigned Offset = 0;
  /// 0 if there is no position.
  unsigned Line = 0;
  /// Clang's location, while the parse lives.
  std::uint32_t Encoded = 0;
};

struct Note {
  Position Where;
  std::string Message;
};

/// What became of one directive.
struct Entry {
  directive::Directive What;
  Position Directive = {};
  Position Loop = {};
  transform::Status Is = transform::Status::Unchanged;
  /// The stable name of a refusal's reason.
  std::string Code = {};
  Note Reason = {};
  std::vector<Note> Notes = {};
  std::string Clauses = {};
  std::string Guard = {};
  std::vector<std::string> Remarks = {};

  bool isRewritten() const {
    return Is == transform::Status::Applied || Is == transform::Status::Guarded;
  }
  /// It is refused, and the user asked for this very loop.
  bool deservesWarning() const {
    return Is == transform::Status::Refused && What.From != directive::Origin::Sweep;
  }
  /// It is then among the errors too.
  bool isMalformed() const { return Code == ir::codeOf(ir::Reason::Malformed); }
  /// "cannot apply 'jam(4)': ..."
  std::string refusalText() const;
};

/// Replaces the bytes [Begin, End) of a file.
struct Edit {
  unsigned Begin = 0;
  unsigned End = 0;
  std::string Text = {};

  auto operator<=>(const Edit &) const = default;
};
using Edits = std::set<Edit>;

/// The edits must not overlap.
std::string applyEdits(llvm::StringRef Original, const Edits &All);

/// What one translation unit wants done to one region, or to a directive outside of any.
struct Change {
  FileKey File = {0, 0};
  unsigned Begin = 0;
  unsigned End = 0;
  std::vector<Entry> Entries = {};
  Edits Wanted = {};
  /// What is to be done if the loop stays as it is.
  Edits Fallback = {};
  /// In a template that is rewritten for each instantiation: what each one comes to.
  std::optional<std::set<std::string>> Instantiations = {};
};

struct File {
  /// Absolute, with links resolved.
  std::string Path;
  /// As the compiler spells it, for `#line`.
  std::string Name;
  /// Valid from the current directory, for messages.
  std::string Shown;
  std::string Original;
  bool IsInput = false;
  bool HasDirective = false;
  /// The first translation unit that has it.
  std::size_t Unit = 0;
  Edits Changes = {};
};

/// What one translation unit comes to.
struct Plan {
  /// The main file and every file that a Position is in.
  std::map<FileKey, File> Files;
  std::vector<Change> Changes;
  std::vector<Entry> Inactive;
  /// Malformed directives.
  std::vector<Note> Errors;
};

/// What all translation units come to together.
struct Result {
  std::map<FileKey, File> Files;
  /// In the order of paths and lines.
  std::vector<Entry> Entries;
  std::vector<Note> Errors;
  /// What Clang says about the files that it cannot parse.
  std::string ParseErrors;
  /// Each name under which a file was entered, and whether it is a system header.
  std::map<std::string, bool> Entered;

  /// The inputs and the headers with edits, in the order of their paths.
  std::vector<const File *> outputs() const;
  /// Null if the position is in no file.
  const File *fileAt(const Position &Where) const;
};

} // namespace loopwright::driver
