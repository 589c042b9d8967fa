// Finds the directives of a translation unit and lifts the loops that they stand before.
#pragma once

#include "emit/Print.h"
#include "transform/Apply.h"

#include <clang/Basic/SourceLocation.h>

#include <functional>

namespace clang {
class ASTContext;
class Decl;
class Preprocessor;
} // namespace clang

namespace loopwright::frontend {

/// `--at`: a line of the main file, or a function's name, which may be qualified.
struct Placement {
  unsigned Line = 0;
  std::string Function = {};
  std::vector<directive::Clause> Clauses = {};
};

struct Options {
  std::vector<Placement> At = {};
  /// `--all`: for the loops of the main file that have no directive of their own.
  std::vector<directive::Clause> All = {};
  /// `--pragmas=all`
  bool ForeignPragmas = true;
  /// Otherwise directives count in every file that is not a system header.
  bool MainFileOnly = false;
};

/// The bytes [Begin, End) of a file.
struct TextRange {
  clang::FileID File = {};
  unsigned Begin = 0;
  unsigned End = 0;

  bool empty() const { return Begin == End; }
};

/// Replaces the range by With, which takes a directive out of the text. A directive that has
/// lines of its own goes with their indentation and line ends. Empty if there is nothing to remove.
struct Removal {
  TextRange Range = {};
  /// The other hints of a `#pragma clang loop`.
  std::string With = {};
};

/// The arguments of transform::apply.
struct Lifted {
  ir::NodeRef Tree;
  std::vector<transform::Request> Requests;
  std::shared_ptr<const ir::Scope> Around;
};

struct Instantiation {
  /// Holds in exactly this instantiation: `__is_same(T, float) && N == 4`.
  std::string Condition;
  Lifted Code;
};

/// Where a request comes from.
struct Mark {
  /// The keyword of its loop.
  ir::Place Loop = {};
  /// Within Region::Replaces, unless the directive stands before a function. All regions of that
  /// function then have the same one.
  Removal Text = {};
};

struct Region {
  /// In a template, the dependent pattern.
  Lifted Code;
  /// One for each request.
  std::vector<Mark> Marks;
  /// LineMarkers is left for the caller to set.
  emit::Layout Style;
  /// From the first character of the loop's first directive or pragma, or else of the loop, to the
  /// end of its last token. No two regions overlap.
  TextRange Replaces;
  /// The innermost named function around it (qualified), or null and empty outside of any.
  const clang::Decl *Function = nullptr;
  std::string FunctionName = {};
  /// Set only in a template. Lifts the instantiations that a condition can select, each with
  /// requests in the order of Code's.
  std::function<std::vector<Instantiation>()> Instantiations = {};
};

/// A malformed directive, or one that reaches no loop. A wrong `--at` has no place.
struct Error {
  ir::Place Where;
  std::string Message;
};

/// A directive that is in no region.
struct Unlifted {
  directive::Directive What;
  /// Unset where there is nothing to do: a count of 1, `auto` before a function without loops.
  std::optional<ir::Refusal> Refused = {};
  /// The loop, or the directive where there is none.
  ir::Place Loop = {};
  Removal Text = {};
};

/// Valid as long as the ASTContext and the Preprocessor are. It may outlive the Frontend.
struct Findings {
  /// By file, and then by position. A file that is included twice gives its regions twice,
  /// under two FileIDs.
  std::vector<Region> Regions;
  std::vector<Error> Errors;
  std::vector<Unlifted> Others;
  /// Directives in inactive `#if` arms.
  std::vector<directive::Directive> Inactive;
};

class Recorder;

class Frontend {
public:
  /// Call before a CompilerInstance starts to parse. `#pragma loopwright` is then no unknown
  /// pragma.
  Frontend(clang::Preprocessor &PP, Options Given);

  /// For ASTConsumer::shouldSkipFunctionBody: neither a directive nor a summary needs this body.
  static bool canSkipBody(const clang::Decl &Function);

  /// Call after the whole unit has been parsed without errors. Never throws.
  Findings find(clang::ASTContext &Context) const { return find(Context, Given); }
  Findings find(clang::ASTContext &Context, const Options &Instead) const;

private:
  std::shared_ptr<Recorder> Seen;
  Options Given;
  bool StrictAliasing;
};

} // namespace loopwright::frontend
