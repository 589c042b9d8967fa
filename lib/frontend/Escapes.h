// Finds the variables of a function that a pointer or reference may be made to.
#pragma once

#include "frontend/Unit.h"

namespace loopwright::frontend {

struct VariableUses {
  llvm::DenseSet<const clang::Decl *> Escaped;
  /// These include the escaped ones.
  llvm::DenseSet<const clang::Decl *> Changed;
};

VariableUses usesIn(const clang::FunctionDecl &Function, Unit &Shared);

/// Whether the function has `const T &` parameters of arithmetic types and only reads them. If it
/// returns one of them, that depends on whether the caller loads the result at once.
bool takesValues(const clang::FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared);
/// Whether the `const T &` that such a function returns is lifted as a value too.
bool givesValue(const clang::FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared);

} // namespace loopwright::frontend
