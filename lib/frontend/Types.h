// Lifts types, with names that are valid at one loop.
#pragma once

#include "frontend/Surroundings.h"

#include <clang/AST/TypeOrdering.h>

namespace loopwright::frontend {

class Types {
public:
  Types(Unit &Shared, const Surroundings &Around, const clang::Stmt &Loop);

  /// A reference gives the type that it refers to.
  ir::TypeRef lift(clang::QualType Ty);
  /// The whole name with its qualifiers, or empty.
  std::string nameOf(clang::QualType Ty) const;
  const clang::PrintingPolicy &policy() const { return Policy; }

private:
  struct Name {
    std::string Prefix = {};
    std::string Suffix = {};
  };
  Name spell(clang::QualType Ty) const;
  Name spellQualified(clang::QualType Ty) const;
  Name print(clang::QualType Ty) const;
  std::string spellAlias(const clang::TypedefNameDecl &Alias, clang::QualType Ty) const;
  bool canName(clang::QualType Ty) const;
  bool canName(const clang::NamedDecl &D) const;
  void addParts(clang::QualType Ty, ir::Type &Into);

  clang::ASTContext &Context;
  const Surroundings &Around;
  const clang::Stmt &Loop;
  clang::PrintingPolicy Policy;
  llvm::DenseMap<clang::QualType, ir::TypeRef> Known;
};

} // namespace loopwright::frontend
