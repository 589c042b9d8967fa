// The second half of lifting: gives a tree of meanings the user's text.
#pragma once

#include "frontend/Sources.h"

#include <llvm/ADT/DenseSet.h>

namespace loopwright::frontend {

/// The tokens that a node comes from. A node without one is not written.
struct Origin {
  /// Keeps the address that is its key from being used again.
  ir::NodeRef Node;
  /// A statement's include its semicolon.
  clang::SourceRange Tokens = {};
  /// The token that names Var.
  clang::SourceLocation Name = {};
  /// Its children are not where the text has them, so it prints from its structure.
  bool Rearranged = false;
  /// A directive is about this loop.
  bool Marked = false;
};
using Origins = llvm::DenseMap<const ir::Node *, Origin>;

struct Spelt {
  /// A Flat block.
  ir::NodeRef Tree;
  Span Written;
};

/// Adds spellings, places, Trivia, Macro nodes and the pragmas of loops to consecutive statements.
/// The directives at the offsets of Dropped stand inside their loop and are left out.
/// Throws a Refusal if the statements have no text of their own.
Spelt spell(const ir::Nodes &Statements, const Origins &From, Sources &All, const SourceText &Text,
            const llvm::DenseSet<unsigned> &Dropped);

} // namespace loopwright::frontend
