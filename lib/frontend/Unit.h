// What all regions of a translation unit share.
#pragma once

#include "frontend/Sources.h"
#include "frontend/Syntax.h"

namespace loopwright::frontend {

class Surroundings;

struct LoopFacts {
  unsigned Id = 0;
  bool OwnedByPragma = false;
  bool Marked = false;
};

class Unit {
public:
  Unit(clang::ASTContext &Context, std::shared_ptr<const Recorder> Seen, bool ForeignPragmas);
  ~Unit();
  Unit(const Unit &) = delete;
  Unit &operator=(const Unit &) = delete;

  /// The function must not be a lambda in another.
  Surroundings &surroundings(const clang::FunctionDecl *Function);
  /// The definitions outside system headers, lambdas too, but not instantiations.
  const std::vector<const clang::FunctionDecl *> &functions() const { return Functions; }
  llvm::ArrayRef<const clang::FunctionDecl *> instantiationsOf(const clang::FunctionDecl *Pattern);
  /// Whether a template has a mutable static of its own for this local class or closure type.
  bool keysAStatic(const clang::CXXRecordDecl &Class);

  clang::ASTContext &Context;
  Sources Text;
  ir::Dialect Language;
  /// By the loop's keyword, which a template and its instantiations share.
  llvm::DenseMap<clang::SourceLocation, LoopFacts> Loops;
  /// Empty while the function is being looked at.
  llvm::DenseMap<const clang::FunctionDecl *, std::optional<ir::Effects>> CalleeEffects;
  /// See takesValues.
  std::map<std::pair<const clang::FunctionDecl *, bool>, bool> TakesValues;

private:
  void collect(const clang::Decl *D, bool InInstantiation);
  void addFunction(const clang::FunctionDecl &Function);
  void addKeys(llvm::ArrayRef<clang::TemplateArgument> Arguments);
  void addKeysAround(const clang::DeclContext *Holder);
  void collectInstantiations();

  std::vector<const clang::FunctionDecl *> Functions;
  std::map<const clang::FunctionDecl *, std::unique_ptr<Surroundings>> Around;
  std::vector<const clang::TemplateDecl *> Templates;
  std::size_t TemplatesDone = 0;
  llvm::DenseSet<const clang::Decl *> Collected;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::FunctionDecl *>> Instantiated;
  llvm::DenseSet<clang::SourceLocation> StaticKeys;
};

} // namespace loopwright::frontend
