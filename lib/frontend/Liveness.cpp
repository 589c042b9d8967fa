// Follows the paths out of a loop until each reads the variable, overwrites it or leaves its scope.
#include "frontend/Surroundings.h"

namespace loopwright::frontend {

using namespace clang;

namespace {

class Paths {
public:
  Paths(const VarDecl &Var, const Surroundings &Around) : Var(Var), Around(Around) {}

  bool readAfter(const Stmt &Loop) {
    leave(&Loop);
    walk(&Loop, [&](const Stmt *S, const Stmt *) {
      if (const auto *Goto = dyn_cast<GotoStmt>(S);
          Goto && !Around.encloses(&Loop, Goto->getLabel()->getStmt()))
        enter(Goto->getLabel()->getStmt());
      Read |= isa<IndirectGotoStmt, AddrLabelExpr>(S);
      return true;
    });
    for (const Stmt *S = &Loop; S; S = Around.parentOf(S))
      enterHandlers(S);
    while (!Waiting.empty() && !Read) {
      const auto [S, Leaving] = Waiting.back();
      Waiting.pop_back();
      Leaving ? after(S) : before(S);
    }
    return Read;
  }

private:
  void push(const Stmt *S, bool Leaving) {
    if (S && Seen.insert({S, Leaving}).second)
      Waiting.emplace_back(S, Leaving);
  }
  void enter(const Stmt *S) { push(unwrapped(S), false); }
  void leave(const Stmt *S) { push(unwrapped(S), true); }

  void enterHandlers(const Stmt *S) {
    if (const auto *Try = dyn_cast<CXXTryStmt>(S))
      for (unsigned I = 0; I < Try->getNumHandlers(); ++I)
        enter(Try->getHandler(I));
  }

  const Stmt *targetOf(const Stmt *Jump) const {
    const Stmt *S = Jump;
    while (S && !isLoop(S) && !(isa<SwitchStmt>(S) && isa<BreakStmt>(Jump)))
      S = Around.parentOf(S);
    return S;
  }

  void before(const Stmt *S) {
    if (isa<BreakStmt>(S))
      return leave(targetOf(S));
    if (isa<ContinueStmt>(S))
      return leave(loopBody(targetOf(S)));
    if (const auto *Goto = dyn_cast<GotoStmt>(S))
      return enter(Goto->getLabel()->getStmt());
    enterHandlers(S);
    if (isa<Expr, DeclStmt, ReturnStmt, CoreturnStmt, AsmStmt, IndirectGotoStmt>(S)) {
      if (!overwrites(S) && !isa<ReturnStmt, CoreturnStmt>(S))
        leave(S);
      return;
    }
    const auto Parts = partsOf(S);
    if (Parts.empty())
      return leave(S);
    const auto *For = dyn_cast<ForStmt>(S);
    if (For && !For->getInit())
      return enterTest(S);
    enter(Parts.front());
    if (const auto *If = dyn_cast<IfStmt>(S); If && If->isConsteval())
      branch(*If);
  }

  bool names(const Expr *E) const {
    const auto *Name = dyn_cast<DeclRefExpr>(E->IgnoreParens());
    return Name && Name->getDecl() == &Var;
  }

  /// Whether the statement surely sets the variable. Notes a read before that.
  bool overwrites(const Stmt *Statement) {
    std::vector<const Stmt *> InOrder{Statement};
    bool Sets = false;
    while (!InOrder.empty() && !(Sets && InOrder.back() == nullptr)) {
      const Stmt *S = InOrder.back();
      InOrder.pop_back();
      if (!S)
        continue;
      const auto *E = dyn_cast<Expr>(S);
      const auto *Binary = E ? dyn_cast<BinaryOperator>(E->IgnoreParenImpCasts()) : nullptr;
      if (Binary && Binary->isCommaOp()) {
        // Null marks a sequence point, unless the comma is within a value that is yet to be stored.
        InOrder.push_back(Binary->getRHS());
        if (!Sets)
          InOrder.push_back(nullptr);
        InOrder.push_back(Binary->getLHS());
      } else if (Binary && Binary->getOpcode() == BO_Assign && !Binary->isTypeDependent()) {
        InOrder.push_back(Binary->getRHS());
        if (names(Binary->getLHS()))
          Sets = true;
        else
          noteReads(Binary->getLHS());
      } else {
        noteReads(S);
      }
    }
    return Sets;
  }

  void noteReads(const Stmt *Code) {
    walk(Code, [&](const Stmt *S, const Stmt *) {
      const auto *Name = dyn_cast<DeclRefExpr>(S);
      // A jump out of the middle of an expression is not followed.
      Read |=
          (Name && Name->getDecl() == &Var) || isa<GotoStmt, IndirectGotoStmt, AddrLabelExpr>(S);
      if (isa<BreakStmt, ContinueStmt>(S))
        Read |= !Around.encloses(Code, targetOf(S));
      return !Read;
    });
  }

  void enterTest(const Stmt *Loop) {
    const auto *For = dyn_cast<ForStmt>(Loop);
    if (For && For->getConditionVariableDeclStmt())
      return enter(For->getConditionVariableDeclStmt());
    if (For)
      return enter(For->getCond() ? For->getCond() : For->getBody());
    if (const auto *Do = dyn_cast<DoStmt>(Loop))
      return enter(Do->getCond());
    if (const auto *Range = dyn_cast<CXXForRangeStmt>(Loop))
      return enter(Range->getLoopVarStmt());
    enter(partsOf(Loop).front());
  }

  void afterPartOfLoop(const Stmt *S, const Stmt *Loop) {
    const auto *For = dyn_cast<ForStmt>(Loop);
    if (S == unwrapped(loopBody(Loop)))
      return For && For->getInc() ? enter(For->getInc()) : enterTest(Loop);
    if (For && (S == For->getInit() || S == For->getInc()))
      return enterTest(Loop);
    const auto Parts = partsOf(Loop);
    const bool Tested = For ? S == For->getCond() : isa<DoStmt>(Loop) || S == Parts.end()[-2];
    if (!Tested)
      return enter(*(llvm::find(Parts, S) + 1));
    enter(loopBody(Loop));
    leave(Loop);
  }

  void branch(const IfStmt &If) {
    enter(If.getThen());
    enter(If.getElse());
    if (!unwrapped(If.getThen()) || !unwrapped(If.getElse()))
      leave(&If);
  }

  void after(const Stmt *S) {
    const Stmt *Parent = Around.parentOf(S);
    if (!Parent || S == Around.scopeOf(&Var) || isa<LambdaExpr>(Parent))
      return;
    Read |= isa<Expr>(Parent);
    if (isLoop(Parent))
      return afterPartOfLoop(S, Parent);
    if (isa<CompoundStmt>(Parent))
      return Around.nextOf(S) ? enter(Around.nextOf(S)) : leave(Parent);
    const auto *If = dyn_cast<IfStmt>(Parent);
    if (If && S == If->getCond())
      return branch(*If);
    if (const auto *Switch = dyn_cast<SwitchStmt>(Parent); Switch && S == Switch->getCond()) {
      for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        enter(Case);
      return leave(Parent);
    }
    const auto Parts = partsOf(Parent);
    if (S == Parts.back() || isa<CXXTryStmt>(Parent) || (If && S == unwrapped(If->getThen())))
      return leave(Parent);
    enter(*(llvm::find(Parts, S) + 1));
  }

  const VarDecl &Var;
  const Surroundings &Around;
  std::vector<std::pair<const Stmt *, bool>> Waiting;
  llvm::DenseSet<llvm::PointerIntPair<const Stmt *, 1, bool>> Seen;
  bool Read = false;
};

} // namespace

bool isReadAfter(const VarDecl &Var, const Stmt &Loop, const Surroundings &Around) {
  const Stmt *Scope = Around.scopeOf(&Var);
  if (!Var.hasLocalStorage() || !Scope)
    return true;
  if (Around.encloses(&Loop, Scope))
    return false;
  return Var.getType()->isReferenceType() || Var.getType().isVolatileQualified() ||
         Var.getType()->isDependentType() || Var.getType().isDestructedType() ||
         Var.isInitCapture() || Around.escapes(&Var) || Around.isUsedUnseen(Var.getName()) ||
         Around.mayReturnTwice() || ownerOf(&Var) != Around.functionAt(&Loop) ||
         Paths(Var, Around).readAfter(Loop);
}

} // namespace loopwright::frontend
