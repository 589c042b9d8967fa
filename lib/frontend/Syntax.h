// Clang's statements as they are written, and the parts of the standard library known by name.
#pragma once

#include "ir/Type.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace loopwright::frontend {

/// The statement under the wrappers that pragmas make. Null for a pragma without a statement.
const clang::Stmt *unwrapped(const clang::Stmt *S);
/// The unwrapped children that are not null, with the sizes of variable-length array types and
/// without the statements that the compiler makes up.
llvm::SmallVector<const clang::Stmt *, 4> partsOf(const clang::Stmt *S);
/// Parents first, without recursion. Visit returns whether to go on to the parts.
void walk(const clang::Stmt *Root,
          llvm::function_ref<bool(const clang::Stmt *S, const clang::Stmt *Parent)> Visit);

/// Null unless it is a loop.
const clang::Stmt *loopBody(const clang::Stmt *S);
inline bool isLoop(const clang::Stmt *S) { return loopBody(S) != nullptr; }
/// `do ... while (0)`
bool runsOnce(const clang::Stmt *S);
/// The expression under the wrappers that have neither text nor effects.
const clang::Expr *plain(const clang::Expr *E);
/// The function whose local it is, or null.
const clang::FunctionDecl *ownerOf(const clang::Decl *D);
/// The function itself, or for a lambda the function that it is written in.
const clang::FunctionDecl *outsideLambdas(const clang::FunctionDecl *Function);

/// In namespace std, or in one of the library's own such as `__gnu_cxx`.
bool isInLibrary(const clang::Decl *D);
bool isLibraryName(const clang::NamedDecl *D, std::initializer_list<llvm::StringRef> Names);
/// Set for std::vector (not of bool), std::array and std::span.
std::optional<ir::Elements> containerStorage(clang::QualType Ty);
/// An iterator of a standard container, whose operators run no code of the user's.
bool isLibraryIterator(clang::QualType Ty);
/// `const T &` with an arithmetic T.
bool isConstScalarReference(clang::QualType Ty);
/// std::min, std::max or std::clamp on numbers, without a comparator.
bool isMinMaxOrClamp(const clang::FunctionDecl &Function);

enum class ContainerOperation : std::uint8_t { None, Subscript, At, Size, Data };
ContainerOperation containerOperation(const clang::FunctionDecl *Function);

struct CallParts {
  /// Null for a call through a pointer.
  const clang::FunctionDecl *Callee = nullptr;
  const clang::Expr *Object = nullptr;
  bool Arrow = false;
  llvm::SmallVector<const clang::Expr *, 4> Arguments = {};
};
CallParts partsOfCall(const clang::CallExpr &Call);
/// The assignment of a struct that copies its bytes.
bool isTrivialAssignment(const clang::CallExpr &Call);
bool isTrivialCopy(const clang::CXXConstructExpr &Construct);

} // namespace loopwright::frontend
