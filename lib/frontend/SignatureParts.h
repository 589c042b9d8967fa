// The parts of signature::read.
#pragma once

#include "frontend/Signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

namespace loopwright::frontend::signature {

/// The type's name, as it can be written at the end of the file.
std::string spell(clang::QualType Type, const clang::ASTContext &Context);

/// Describes a parameter or a result. Members that are neither numbers nor in Used are left out;
/// with no Used, none is.
Shape shapeOf(clang::QualType Type, clang::ASTContext &Context,
              const std::set<const clang::Decl *> *Used);

Callable callableOf(const clang::FunctionDecl &Definition);

/// Changes with the text of the function after preprocessing, and with its constants' values.
std::uint64_t meaningOf(const clang::FunctionDecl &Definition);

/// Visits Root and all below it.
template <typename Visitor> void forEachNode(const clang::Stmt *Root, const Visitor &Visit) {
  std::vector<const clang::Stmt *> Waiting = {Root};
  while (!Waiting.empty()) {
    const clang::Stmt *Node = Waiting.back();
    Waiting.pop_back();
    if (Node == nullptr)
      continue;
    Visit(*Node);
    Waiting.insert(Waiting.end(), Node->child_begin(), Node->child_end());
  }
}

} // namespace loopwright::frontend::signature
