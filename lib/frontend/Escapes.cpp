#include "frontend/Escapes.h"

#include <clang/AST/Attr.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

/// What becomes of an lvalue.
enum class Use : std::uint8_t { Read, Change, Lend };

/// Calls are followed this deep, which bounds the recursion.
constexpr unsigned MaxCallDepth = 8;

bool takesValuesAt(const FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared, unsigned Depth);

class Scanner {
public:
  Scanner(Unit &Shared, Use Returned, unsigned Depth)
      : Shared(Shared), Returned(Returned), Depth(Depth) {}

  VariableUses scan(const FunctionDecl &Function) {
    push(Function.getBody(), Use::Read);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        push(Initializer->getInit(), Use::Lend);
    while (!Waiting.empty()) {
      const auto [S, How] = Waiting.back();
      Waiting.pop_back();
      if (const auto *E = dyn_cast<Expr>(S))
        visitExpression(E, How);
      else
        visitStatement(S);
    }
    return std::move(Found);
  }

private:
  void push(const Stmt *S, Use How) {
    if (S)
      Waiting.emplace_back(S, How);
  }

  void pushParts(const Stmt *S, Use How) {
    for (const Stmt *Part : partsOf(S))
      push(Part, How);
  }

  void note(const Decl *Var, Use How) {
    if (How != Use::Read)
      Found.Changed.insert(Var);
    if (How == Use::Lend)
      Found.Escaped.insert(Var);
  }

  void visitStatement(const Stmt *S) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declaration->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D); Var && showsItsAddress(*Var))
          note(Var, Use::Lend);
    if (isa<ReturnStmt>(S))
      return pushParts(S, Returned);
    pushParts(S, isa<DeclStmt, CXXForRangeStmt, AsmStmt, CoreturnStmt>(S) ? Use::Lend : Use::Read);
  }

  static bool showsItsAddress(const VarDecl &Var) {
    if (Var.hasAttr<CleanupAttr>() || Var.hasAttr<BlocksAttr>())
      return true;
    const CXXRecordDecl *Class = Var.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return Class && Class->hasDefinition() && !Class->isTriviallyCopyable() &&
           !containerStorage(Var.getType());
  }

  void visitExpression(const Expr *E, Use How) {
    const Use Stored = How == Use::Lend && E->isGLValue() ? Use::Lend : Use::Change;
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return note(Name->getDecl(), How);
    if (isa<ParenExpr, FullExpr, ConditionalOperator, GenericSelectionExpr>(E))
      return pushParts(E, How);
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(E))
      return pushParts(E, Use::Read);
    if (const auto *Cast = dyn_cast<CastExpr>(E))
      return visitCast(*Cast, How);
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      return push(Member->getBase(),
                  Member->isArrow() ? Use::Read
                                    : (isa<FieldDecl>(Member->getMemberDecl()) ? How : Use::Lend));
    if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E))
      return visitSubscript(*Subscript, How);
    if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
      return visitLambda(*Lambda);
    if (E->isTypeDependent())
      return pushParts(E, Use::Lend);
    if (const auto *Unary = dyn_cast<UnaryOperator>(E); Unary && Unary->isIncrementDecrementOp())
      return pushParts(E, Stored);
    if (const auto *Binary = dyn_cast<BinaryOperator>(E); Binary && !Binary->isPtrMemOp()) {
      push(Binary->getLHS(), Binary->isAssignmentOp() ? Stored : Use::Read);
      return push(Binary->getRHS(), Binary->isCommaOp() ? How : Use::Read);
    }
    if (const auto *Call = dyn_cast<CallExpr>(E); Call && Call->getDirectCallee())
      return visitCall(*Call, How, Stored);
    const auto *Construct = dyn_cast<CXXConstructExpr>(E);
    pushParts(E, Construct && isTrivialCopy(*Construct) ? Use::Read : Use::Lend);
  }

  void visitCast(const CastExpr &Cast, Use How) {
    switch (Cast.getCastKind()) {
    case CK_LValueToRValue:
    case CK_ToVoid:
      return pushParts(&Cast, Use::Read);
    case CK_NoOp:
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      return pushParts(&Cast, isa<ImplicitCastExpr>(Cast) ? How : Use::Lend);
    default:
      return pushParts(&Cast, Use::Lend);
    }
  }

  void visitSubscript(const ArraySubscriptExpr &Subscript, Use How) {
    const Expr *Base = Subscript.getBase();
    if (const auto *Decay = dyn_cast<ImplicitCastExpr>(Base);
        Decay && Decay->getCastKind() == CK_ArrayToPointerDecay)
      Base = Decay->getSubExpr();
    const QualType Ty = Base->getType();
    const bool BuiltIn = Ty->isPointerType() || Ty->isArrayType() || Ty->isVectorType();
    push(Base, Ty->isPointerType() ? Use::Read : (BuiltIn ? How : Use::Lend));
    push(Subscript.getIdx(), BuiltIn ? Use::Read : Use::Lend);
  }

  void visitLambda(const LambdaExpr &Lambda) {
    pushParts(&Lambda, Use::Lend);
    // A call of a mutable lambda changes its copies, and a template has no captures yet.
    const bool Unsettled = Lambda.getCallOperator()->getParent()->isDependentContext() &&
                           Lambda.getCaptureDefault() == LCD_ByRef;
    if (!Lambda.isMutable() && !Unsettled)
      return;
    walk(Lambda.getBody(), [&](const Stmt *S, const Stmt *) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(S);
          Name && !Lambda.getCallOperator()->Encloses(Name->getDecl()->getDeclContext()))
        note(Name->getDecl(), Use::Lend);
      return true;
    });
  }

  void visitCall(const CallExpr &Call, Use How, Use Stored) {
    const CallParts Parts = partsOfCall(Call);
    if (isTrivialAssignment(Call)) {
      push(Parts.Object, Stored);
      return push(Parts.Arguments.front(), Use::Read);
    }
    const ContainerOperation Operation = containerOperation(Parts.Callee);
    Use Object = Operation == ContainerOperation::None ? Use::Lend : Use::Read;
    if (Object == Use::Read && Operation != ContainerOperation::Size && !Parts.Arrow &&
        containerStorage(Parts.Object->getType()) == ir::Elements::Inline)
      Object = Operation == ContainerOperation::Data ? Use::Lend : How;
    push(Parts.Object, Object);
    if (!Parts.Object)
      push(Call.getCallee(), Use::Lend);
    const bool Values = takesValuesAt(*Parts.Callee, How == Use::Read, Shared, Depth + 1);
    for (const auto &[Index, Argument] : llvm::enumerate(Parts.Arguments)) {
      const bool Read = Values && Index < Parts.Callee->getNumParams() &&
                        isConstScalarReference(Parts.Callee->getParamDecl(Index)->getType());
      push(Argument, Read ? Use::Read : Use::Lend);
    }
  }

  Unit &Shared;
  Use Returned;
  unsigned Depth;
  std::vector<std::pair<const Stmt *, Use>> Waiting;
  VariableUses Found;
};

bool takesValuesAt(const FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared,
                   unsigned Depth) {
  if (isMinMaxOrClamp(Function))
    return ResultIsLoaded;
  const auto IsCandidate = [](const ParmVarDecl *Parameter) {
    return isConstScalarReference(Parameter->getType());
  };
  const FunctionDecl *Definition = Function.getDefinition();
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (llvm::none_of(Function.parameters(), IsCandidate) || !Definition || !Definition->getBody() ||
      isa<CoroutineBodyStmt>(Definition->getBody()) || Definition->isWeak() ||
      Definition->isDependentContext() || isInLibrary(Definition) ||
      (Method && Method->isVirtual()) || Depth > MaxCallDepth)
    return false;
  const auto [Known, IsNew] = Shared.TakesValues.try_emplace({Definition, ResultIsLoaded}, false);
  if (IsNew) {
    const VariableUses Uses =
        Scanner(Shared, ResultIsLoaded ? Use::Read : Use::Lend, Depth).scan(*Definition);
    Known->second = llvm::none_of(Definition->parameters(), [&](const ParmVarDecl *Parameter) {
      return IsCandidate(Parameter) && Uses.Escaped.contains(Parameter);
    });
  }
  return Known->second;
}

} // namespace

VariableUses usesIn(const FunctionDecl &Function, Unit &Shared) {
  return Scanner(Shared, Use::Lend, 0).scan(Function);
}

bool takesValues(const FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared) {
  return takesValuesAt(Function, ResultIsLoaded, Shared, 0);
}

bool givesValue(const FunctionDecl &Function, bool ResultIsLoaded, Unit &Shared) {
  return ResultIsLoaded && isConstScalarReference(Function.getReturnType()) &&
         takesValues(Function, true, Shared);
}

} // namespace loopwright::frontend
