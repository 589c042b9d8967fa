// What is known about the function around a region, with the lambdas in it.
#pragma once

#include "frontend/Escapes.h"

namespace loopwright::frontend {

class Surroundings {
public:
  Surroundings(Unit &Shared, const clang::FunctionDecl &Function);

  const clang::FunctionDecl &function() const { return Function; }
  /// The function, or the lambda that holds the statement.
  const clang::FunctionDecl *functionAt(const clang::Stmt *S) const;
  const clang::Stmt *parentOf(const clang::Stmt *S) const { return Parents.lookup(S); }
  /// The statement after it in its block.
  const clang::Stmt *nextOf(const clang::Stmt *S) const { return Successors.lookup(S); }
  bool encloses(const clang::Stmt *Outer, const clang::Stmt *Inner) const;
  /// Null if there is none, as in an instantiation that discards it.
  const clang::Stmt *loop(unsigned Id) const { return Loops.lookup(Id); }
  /// The statement whose end ends the local's scope.
  const clang::Stmt *scopeOf(const clang::Decl *Local) const { return Scopes.lookup(Local); }

  bool escapes(const clang::Decl *Var) const { return Uses.Escaped.contains(Var); }
  bool changes(const clang::Decl *Var) const { return Uses.Changed.contains(Var); }
  /// The name is in hidden text, in a pragma or in a macro's dropped argument.
  bool isUsedUnseen(llvm::StringRef Name) const { return Unseen.contains(Name); }
  bool mayReturnTwice() const { return ReturnsTwice; }
  /// Something outside the loop nearest to the label may jump to it.
  bool isEnteredFromOutside(const clang::LabelStmt &Label) const;

  /// What the unqualified name means just before the statement, or null.
  const clang::NamedDecl *lookup(llvm::StringRef Name, const clang::Stmt *At) const;
  /// Whether the declaration's bare name means it before and anywhere within the statement.
  bool finds(const clang::NamedDecl *D, const clang::Stmt *At) const;
  bool isNameTaken(llvm::StringRef Name) const;

private:
  void addStatement(const clang::Stmt *S, const clang::Stmt *Parent);
  void addLocal(const clang::Decl *D, const clang::Stmt *Scope);
  void readText();
  const clang::NamedDecl *lookupAround(llvm::StringRef Name) const;

  Unit &Shared;
  const clang::FunctionDecl &Function;
  VariableUses Uses;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Parents;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Successors;
  llvm::DenseMap<unsigned, const clang::Stmt *> Loops;
  llvm::DenseMap<const clang::Decl *, const clang::Stmt *> Scopes;
  llvm::DenseMap<std::pair<const clang::Stmt *, llvm::StringRef>, const clang::NamedDecl *> Locals;
  llvm::StringMap<unsigned> LocalsNamed;
  /// The gotos to each label, and the expressions that take its address.
  llvm::DenseMap<const clang::LabelDecl *, std::vector<const clang::Stmt *>> Jumps;
  llvm::StringSet<> Words;
  llvm::StringSet<> Unseen;
  bool ReturnsTwice = false;
};

/// The members of that name, in base classes and through using-directives too.
std::vector<const clang::NamedDecl *> lookupIn(const clang::DeclContext *Holder,
                                               llvm::StringRef Name);

struct TemplateBinding {
  const clang::NamedDecl *Parameter = nullptr;
  /// Null in a pattern.
  clang::TemplateArgument Argument = {};
};
/// The template parameters of the function and its classes, as its body names them.
std::vector<TemplateBinding> templateBindings(const clang::FunctionDecl &Function);

/// See ir::Scope::isReadAfter.
bool isReadAfter(const clang::VarDecl &Var, const clang::Stmt &Loop, const Surroundings &Around);

/// See ir::Scope::valueBefore.
std::optional<ir::Wide> valueBefore(const clang::VarDecl &Var, const clang::Stmt &Loop,
                                    const Surroundings &Around);

} // namespace loopwright::frontend
