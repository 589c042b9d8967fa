// Reads the words of a clause's argument, and the names and types among them, in a loop's scope.
#pragma once

#include "frontend/Expand.h"
#include "frontend/Lifter.h"

namespace loopwright::frontend {

/// Its functions throw a Refusal at what they cannot read.
class NameReader {
public:
  NameReader(llvm::StringRef Text, const clang::Stmt &Loop, Lifter &Lift);
  virtual ~NameReader() = default;

protected:
  const Word &peek() const { return Words[Next]; }
  bool take(clang::tok::TokenKind Token);
  bool take(llvm::StringRef Keyword);
  void expect(clang::tok::TokenKind Token);
  [[noreturn]] void fail(const std::string &Why) const;
  [[noreturn]] void unexpected() const;
  [[noreturn]] void dependsOnTemplate() const;

  /// Null, with nothing taken, if no type is next.
  clang::QualType type();
  clang::QualType parenthesizedType();
  /// Null if it is not declared.
  const clang::NamedDecl *qualifiedName(std::string &Spelled);
  clang::TemplateArgument argumentOf(const clang::NamedDecl *Parameter) const;
  /// A template's argument that is no type.
  virtual ir::Wide constantArgument() = 0;

  llvm::StringRef Text;
  const clang::Stmt &Loop;
  Lifter &Lift;
  clang::ASTContext &Context;
  clang::Preprocessor &PP;
  std::vector<Word> Words;
  std::size_t Next = 0;

private:
  clang::QualType builtinType();
  clang::QualType typeOf(const clang::NamedDecl *Named) const;
  const clang::DeclContext *membersOf(const clang::NamedDecl *Named) const;
  const clang::NamedDecl *specialization(const clang::TemplateDecl &Template);
};

/// Gives a template's static member its initialiser, which Clang leaves out until code uses it.
void instantiateInitializer(const clang::VarDecl &Var, clang::Preprocessor &PP);

} // namespace loopwright::frontend
