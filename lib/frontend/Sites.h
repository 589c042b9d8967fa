// Lists the loops of a translation unit, and gives each the directives that are about it.
#pragma once

#include "frontend/Unit.h"

#include <llvm/ADT/DenseSet.h>

namespace loopwright::frontend {

struct Wish {
  directive::Directive What;
  Removal Text = {};
};

struct Site {
  const clang::Stmt *Loop = nullptr;
  /// The innermost function or lambda.
  const clang::FunctionDecl *Function = nullptr;
  /// The first and the last token, or the macros that give them.
  clang::SourceLocation Begin = {};
  clang::SourceLocation End = {};
  /// Of the same function.
  const clang::Stmt *Outer = nullptr;
  /// A loop that is written out within it.
  const clang::Stmt *Inner = nullptr;
  /// The block that it starts, if a directive stands before that.
  const clang::Stmt *Sequence = nullptr;
  /// From the nearest outward.
  std::vector<Wish> Wishes = {};
};

struct Sites {
  /// By file, and then by position.
  std::vector<Site> All;
  /// For each file, the offsets of the directives that stand inside their loop.
  std::map<clang::FileID, llvm::DenseSet<unsigned>> Dropped;
};

/// Fills Shared.Loops, and all of the findings but their regions.
Sites findSites(Unit &Shared, const Options &Given, Findings &Into);

bool hasClause(const std::vector<directive::Clause> &Clauses, directive::ClauseKind Kind);

} // namespace loopwright::frontend
