// Finds the constant that a statement before a loop, in the same block, gives a local.
#include "frontend/Surroundings.h"

namespace loopwright::frontend {

using namespace clang;

namespace {

/// The value of `T x = value;` or `x = value;`, or null.
const Expr *valueGiven(const Stmt *S, const VarDecl &Var) {
  if (const auto *Declaration = dyn_cast<DeclStmt>(S))
    return llvm::is_contained(Declaration->decls(), &Var) ? Var.getInit() : nullptr;
  const auto *Store = dyn_cast<BinaryOperator>(S);
  const auto *Target = Store && Store->getOpcode() == BO_Assign
                           ? dyn_cast<DeclRefExpr>(Store->getLHS()->IgnoreParens())
                           : nullptr;
  return Target && Target->getDecl() == &Var ? Store->getRHS() : nullptr;
}

/// How often the statement names the variable or lets a jump in.
unsigned disturbances(const Stmt *Root, const VarDecl &Var) {
  unsigned Count = 0;
  walk(Root, [&](const Stmt *S, const Stmt *) {
    const auto *Use = dyn_cast<DeclRefExpr>(S);
    Count += (Use && Use->getDecl() == &Var) || isa<LabelStmt, SwitchCase>(S) ? 1 : 0;
    return true;
  });
  return Count;
}

} // namespace

std::optional<ir::Wide> valueBefore(const VarDecl &Var, const Stmt &Loop,
                                    const Surroundings &Around) {
  const Stmt *Block = Around.parentOf(&Loop);
  if (!isa_and_nonnull<CompoundStmt>(Block) || !Var.hasLocalStorage() || Around.escapes(&Var) ||
      Var.getType()->isReferenceType() || Var.getType().isVolatileQualified() ||
      Around.isUsedUnseen(Var.getName()) || Around.mayReturnTwice())
    return std::nullopt;
  const auto Statements = partsOf(Block);
  const auto *Here = llvm::find(Statements, &Loop);
  if (Here == Statements.end())
    return std::nullopt;
  for (const Stmt *S : llvm::reverse(llvm::make_range(Statements.begin(), Here))) {
    const Expr *Value = valueGiven(S, Var);
    if (disturbances(S, Var) > (Value && !isa<DeclStmt>(S) ? 1U : 0U))
      break;
    if (!Value)
      continue;
    Expr::EvalResult Result;
    if (Value->isInstantiationDependent() || !Value->EvaluateAsInt(Result, Var.getASTContext()))
      break;
    const llvm::APSInt &Constant = Result.Val.getInt();
    return Constant.isSigned() ? ir::Wide{Constant.getSExtValue()} : Constant.getZExtValue();
  }
  return std::nullopt;
}

} // namespace loopwright::frontend
