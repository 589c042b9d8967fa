// The first half of lifting: turns the statements of one region into a tree of meanings, and notes
// the tokens that each node comes from. Its parts are in Lift*.cpp, Callees.cpp and Summaries.cpp.
#pragma once

#include "frontend/Spell.h"
#include "frontend/Types.h"

namespace loopwright::frontend {

/// Deeper code is refused, as every pass over the tree is recursive.
constexpr unsigned MaxNesting = 400;

class Lifter {
public:
  Lifter(Unit &Shared, const Surroundings &Around, const clang::Stmt &Root);

  /// Throws a Refusal if the statement nests too deeply.
  ir::NodeRef statement(const clang::Stmt *S);
  Origins takeOrigins() { return std::move(From); }

  /// The variable's value if it is a constant from outside the region; otherwise null.
  ir::NodeRef constantVariable(const clang::VarDecl &Var, std::string Text);
  ir::VariableRef variable(const clang::ValueDecl &Var, std::string Written = {});
  /// Null for a variable that the frontend did not make.
  const clang::ValueDecl *declarationOf(const ir::VariableRef &Var) const;
  ir::NodeRef thisPointer(clang::QualType Ty);
  ir::Node member(ir::NodeRef Base, const clang::FieldDecl &Field, bool Arrow, clang::QualType Ty);
  /// The object, if there is one, comes first in Operands.
  ir::Node call(const clang::FunctionDecl &Callee, std::string Name, ir::Nodes Operands, bool Arrow,
                bool ResultIsLoaded, bool MaySummarize);
  ir::TypeRef type(clang::QualType Ty) { return Names.lift(Ty); }

  Unit &Shared;
  const Surroundings &Around;

private:
  /// A callee whose body is being lifted.
  struct Frame {
    const clang::FunctionDecl *Function = nullptr;
    /// Its `const T &` scalars are lifted as values, and perhaps its result.
    bool TakesValues = false;
    bool GivesValue = false;
    std::map<const clang::Decl *, ir::VariableRef> Variables = {};
    ir::VariableRef This = {};

    bool owns(const ir::VariableRef &Var) const;
  };
  class Nesting;

  ir::NodeRef at(ir::Node Made, clang::SourceRange Tokens, clang::SourceLocation Name = {});

  // LiftExpression.cpp

  ir::NodeRef expression(const clang::Expr *E);
  ir::NodeRef value(const clang::Expr *E);
  ir::NodeRef object(const clang::Expr *E);
  ir::NodeRef unwritten(const clang::Expr *E, bool AsValue);
  ir::NodeRef known(const clang::Expr *E);
  ir::NodeRef dependent(const clang::Expr *E);
  ir::NodeRef constant(const clang::Expr *E, std::string Text);
  ir::NodeRef constantMacro(const clang::Expr *E);
  ir::NodeRef reference(const clang::Expr *E, const clang::ValueDecl &Named);
  ir::NodeRef nameOf(const clang::ValueDecl &Var);
  ir::NodeRef unary(const clang::UnaryOperator &E);
  ir::NodeRef binary(const clang::BinaryOperator &E);
  ir::NodeRef cast(const clang::CastExpr &E);
  ir::NodeRef subscript(const clang::ArraySubscriptExpr &E);
  ir::NodeRef member(const clang::MemberExpr &E);
  std::string textOf(const clang::Expr *E) const;

  // LiftOpaque.cpp
  ir::NodeRef other(const clang::Expr *E);
  ir::NodeRef opaque(const clang::Expr *E, ir::Effects Does);
  ir::NodeRef opaque(const clang::Expr *E, ir::Effects Does, ir::Nodes Children);
  ir::Nodes liftParts(const clang::Stmt *S);
  void addWritten(const clang::Stmt *S, clang::SourceLocation Keyword, ir::Nodes &Into);
  ir::NodeRef initList(const clang::InitListExpr &E);
  ir::NodeRef construct(const clang::CXXConstructExpr &E);
  ir::NodeRef lambda(const clang::LambdaExpr &E);
  ir::Effects anything() const;

  // LiftStatement.cpp
  clang::SourceRange tokensOf(const clang::Stmt *S) const;
  ir::NodeRef at(ir::Node Made, const clang::Stmt *S, clang::SourceLocation Name = {});
  ir::NodeRef rearranged(ir::Node Made, const clang::Stmt *S);
  ir::NodeRef block(const clang::Stmt *Body, const clang::Stmt *Whole);
  ir::NodeRef branch(const clang::IfStmt &S);
  ir::NodeRef loop(const clang::Stmt &S);
  ir::NodeRef condition(const clang::DeclStmt *Declared, const clang::Expr *Tested);
  ir::NodeRef otherStatement(const clang::Stmt &S);
  ir::VariableRef label(const clang::LabelDecl *Label);
  ir::NodeRef declaration(const clang::DeclStmt &S, clang::SourceRange Tokens, bool Initialized);
  ir::Node declare(const clang::VarDecl &Var, bool Initialized);
  ir::Node otherDeclaration(const clang::DeclStmt &S, bool Initialized);
  ir::Effects lifetimeEffects(const clang::VarDecl &Var, bool Initialized);

  // Callees.cpp
  ir::NodeRef call(const clang::CallExpr &E, bool ResultIsLoaded);
  ir::NodeRef foldedCall(const clang::CallExpr &E);
  ir::Effects effectsOf(const clang::FunctionDecl &Callee);
  ir::Effects effectsOfBody(const clang::FunctionDecl &Definition);
  bool isOuterLambda(const clang::Expr *Closure) const;

  // Summaries.cpp
  void summarize(const clang::FunctionDecl &Callee, bool ResultIsLoaded, ir::Function &Into);
  bool summarizeByName(const clang::FunctionDecl &Callee, bool ResultIsLoaded, ir::Function &Into);
  /// Null if it nests too deeply.
  ir::NodeRef liftBody(Frame &Callee);
  const clang::FunctionDecl *visibleDefinition(const clang::FunctionDecl &Callee) const;

  clang::ASTContext &Context;
  const clang::Stmt &Root;
  Types Names;
  Origins From;
  std::map<const clang::Decl *, ir::VariableRef> Variables;
  llvm::DenseMap<const ir::Variable *, const clang::ValueDecl *> Declarations;
  ir::VariableRef This;
  /// The variables that the lifted code declares.
  llvm::DenseSet<const clang::Decl *> Inside;
  std::map<std::pair<const clang::FunctionDecl *, bool>, ir::Function> Summaries;
  Frame *InCallee = nullptr;
  unsigned CallDepth = 0;
  /// The code at hand is in the region's text, not in a callee or a default argument.
  bool Written = true;
  unsigned Depth = 0;
};

/// Counts one level of nesting, and throws a Refusal past the limit.
class Lifter::Nesting {
public:
  explicit Nesting(Lifter &Owner);
  ~Nesting() { --Owner.Depth; }
  Nesting(const Nesting &) = delete;
  Nesting &operator=(const Nesting &) = delete;

private:
  Lifter &Owner;
};

ir::Wide toWide(const llvm::APSInt &Value);

/// See ir::Scope::resolve. Macros have the meaning that they have at the loop.
ir::NodeRef resolve(llvm::StringRef Expression, const clang::Stmt &Loop, Lifter &Lift);

} // namespace loopwright::frontend
