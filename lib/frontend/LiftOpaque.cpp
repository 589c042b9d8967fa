// The expressions that the tree knows only by their effects and their parts.
#include "frontend/Lifter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/Attr.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;

namespace {

bool isPrimary(const Expr *E) {
  E = E->IgnoreImplicit();
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(E))
    return Operator->getOperator() == OO_Call || Operator->getOperator() == OO_Subscript;
  return isa<DeclRefExpr, MemberExpr, CallExpr, ArraySubscriptExpr, ParenExpr, StmtExpr,
             CompoundLiteralExpr, CXXNamedCastExpr, CXXFunctionalCastExpr, CXXTemporaryObjectExpr,
             InitListExpr, GenericSelectionExpr, PseudoObjectExpr, ExtVectorElementExpr,
             PredefinedExpr, DependentScopeDeclRefExpr, CXXDependentScopeMemberExpr,
             CXXUnresolvedConstructExpr, UnresolvedLookupExpr, ParenListExpr, IntegerLiteral>(E);
}

/// It does nothing but evaluate some of its parts.
bool isHarmless(const Expr *E) {
  return isa<StmtExpr, CompoundLiteralExpr, GenericSelectionExpr, ChooseExpr, OffsetOfExpr,
             PredefinedExpr, ImaginaryLiteral, ExtVectorElementExpr, ShuffleVectorExpr,
             ConvertVectorExpr, CXXScalarValueInitExpr, CXXStdInitializerListExpr, SourceLocExpr,
             MaterializeTemporaryExpr, AddrLabelExpr, UnresolvedLookupExpr, SizeOfPackExpr,
             CXXNoexceptExpr, DesignatedInitExpr>(E) ||
         (isa<ConditionalOperator>(E) && !E->isTypeDependent());
}

/// `threadIdx.x` and its like.
bool isThreadCoordinate(const PseudoObjectExpr &E) {
  const auto *Property = dyn_cast<MSPropertyRefExpr>(E.getSyntacticForm());
  const CXXRecordDecl *Class =
      Property ? Property->getBaseExpr()->getType()->getAsCXXRecordDecl() : nullptr;
  return Class && Class->getName().starts_with("__cuda_builtin_");
}

bool isMadeUp(const Expr *E) {
  return isa<ImplicitValueInitExpr, NoInitExpr, OpaqueValueExpr, CXXDefaultInitExpr>(E);
}

} // namespace

ir::Effects Lifter::anything() const {
  const FunctionDecl &Function = Around.function();
  return {.ReadsMemory = true,
          .WritesMemory = true,
          .MayLeave = true,
          .Observable = true,
          .SetsErrno = true,
          .Convergent = Function.hasAttr<CUDAGlobalAttr>() ||
                        (Function.hasAttr<CUDADeviceAttr>() &&
                         !Function.getAttr<CUDADeviceAttr>()->isImplicit())};
}

NodeRef Lifter::opaque(const Expr *E, ir::Effects Does, ir::Nodes Children) {
  // A conversion of an implicit `this` has no text.
  const auto *Self = dyn_cast<CXXThisExpr>(E->IgnoreImpCasts());
  ir::Node Made{.Is = Kind::Opaque,
                .Ty = type(E->getType()),
                .Children = std::move(Children),
                .Text = E->isInstantiationDependent() ? "dependent" : "",
                .Does = Does,
                .Primary = isPrimary(E),
                .Inaccessible = !Written};
  if (!Self || !Self->isImplicit())
    return at(std::move(Made), E->getSourceRange());
  Made.Inaccessible = true;
  return ir::make(std::move(Made));
}

NodeRef Lifter::opaque(const Expr *E, ir::Effects Does) { return opaque(E, Does, liftParts(E)); }

ir::Nodes Lifter::liftParts(const Stmt *S) {
  ir::Nodes Children;
  for (const Stmt *Part : partsOf(S)) {
    const auto *E = dyn_cast<Expr>(Part);
    if (!E)
      Children.push_back(statement(Part));
    // The name of an overloaded operator is no operand.
    else if (!isMadeUp(E) &&
             !(isa<CXXOperatorCallExpr>(S) && E == clang::cast<CallExpr>(S)->getCallee()))
      Children.push_back(expression(E));
  }
  return Children;
}

/// The operands that the user wrote within code that the compiler made for a keyword.
void Lifter::addWritten(const Stmt *S, SourceLocation Keyword, ir::Nodes &Into) {
  walk(S, [&](const Stmt *Part, const Stmt *) {
    const auto *E = dyn_cast<Expr>(Part);
    if (!E || E->getBeginLoc().isInvalid() || E->getBeginLoc() == Keyword)
      return true;
    Into.push_back(expression(E));
    return false;
  });
}

NodeRef Lifter::other(const Expr *E) {
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return unwritten(Default->getExpr(), false);
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return initList(*List);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return construct(*Construct);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
    return lambda(*Lambda);
  if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(E))
    return opaque(E, effectsOf(*Temporary->getTemporary()->getDestructor()));
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(E); Short && !E->isTypeDependent())
    return opaque(E, {.ReadsMemory = true},
                  {expression(Short->getCommon()), expression(Short->getFalseExpr())});
  if (const auto *Property = dyn_cast<PseudoObjectExpr>(E))
    return opaque(E, isThreadCoordinate(*Property) ? ir::Effects{} : anything(), {});
  if (isa<SubstNonTypeTemplateParmExpr, CXXNoexceptExpr>(E))
    return opaque(E, {}, {});
  if (isa<CoroutineSuspendExpr, DependentCoawaitExpr>(E)) {
    ir::Nodes Operands;
    const auto *Await = dyn_cast<CoawaitExpr>(E);
    addWritten(Await ? Await->getOperand() : *E->child_begin(), E->getBeginLoc(), Operands);
    return opaque(E, anything(), std::move(Operands));
  }
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E)) {
    const CXXRewrittenBinaryOperator::DecomposedForm Form = Rewritten->getDecomposedForm();
    const auto *Inner = dyn_cast<CallExpr>(Form.InnerBinOp);
    const FunctionDecl *Callee = Inner ? Inner->getDirectCallee() : nullptr;
    const ir::Function Operator{.Name = "operator" + Rewritten->getOpcodeStr().str(),
                                .Does = Callee ? effectsOf(*Callee) : anything()};
    return at({.Is = Kind::Call,
               .Ty = type(E->getType()),
               .Children = {nullptr, expression(Form.LHS), expression(Form.RHS)},
               .Callee = std::make_shared<const ir::Function>(Operator),
               .Inaccessible = true},
              E->getSourceRange());
  }
  return opaque(E, isHarmless(E) ? ir::Effects{} : anything());
}

NodeRef Lifter::initList(const InitListExpr &E) {
  const InitListExpr *Semantic = E.isSemanticForm() ? &E : E.getSemanticForm();
  const InitListExpr *Syntactic = Semantic->getSyntacticForm() ? Semantic->getSyntacticForm() : &E;
  bool Plain = !E.isTypeDependent() && !E.getType()->isVoidType() && !E.isGLValue() &&
               llvm::none_of(Syntactic->inits(), llvm::IsaPred<DesignatedInitExpr>);
  ir::Effects Does = E.isTypeDependent() ? anything() : ir::Effects{};
  ir::Nodes Values;
  // Braces that the user left out have no node.
  walk(Semantic, [&](const Stmt *S, const Stmt *) {
    const auto *Value = clang::cast<Expr>(S);
    const auto *List = dyn_cast<InitListExpr>(Value);
    if (List && List->hasArrayFiller() && List->getArrayFiller()->HasSideEffects(Context))
      Does = anything();
    if (List == Semantic)
      return true;
    if (List && (!List->isExplicit() || !List->getSyntacticForm())) {
      Plain = false;
      return true;
    }
    if (!isMadeUp(Value) && Value->getBeginLoc() != Semantic->getRBraceLoc())
      Values.push_back(expression(Value));
    else if (Value->HasSideEffects(Context) || isa<CXXDefaultInitExpr>(Value))
      Does = anything();
    return false;
  });
  if (!Plain || Does.any() || Values.size() != Syntactic->getNumInits())
    return opaque(&E, Does, std::move(Values));
  return at({.Is = Kind::InitList, .Ty = type(E.getType()), .Children = std::move(Values)},
            E.getSourceRange());
}

NodeRef Lifter::construct(const CXXConstructExpr &E) {
  if (isTrivialCopy(E) && !isa<CXXTemporaryObjectExpr>(E))
    return value(E.getArg(0));
  return opaque(&E, effectsOf(*E.getConstructor()));
}

NodeRef Lifter::lambda(const LambdaExpr &E) {
  ir::Node Made{.Is = Kind::Lambda, .Ty = type(E.getType())};
  for (const auto &[Capture, Initializer] : llvm::zip(E.captures(), E.capture_inits())) {
    if (Capture.getCaptureKind() == LCK_StarThis)
      Made.Does = anything();
    if (!Capture.capturesVariable())
      continue;
    const ValueDecl &Var = *Capture.getCapturedVar();
    if (E.isInitCapture(&Capture)) {
      Made.Children.push_back(nameOf(Var));
      if (Initializer)
        addWritten(Initializer, Var.getLocation(), Made.Children);
    } else {
      const ir::Node Name = *ir::name(variable(Var));
      NodeRef Captured = Capture.isImplicit()
                             ? ir::make(Name)
                             : at(Name, SourceRange(Capture.getLocation()), Capture.getLocation());
      const bool Copies = Capture.getCaptureKind() == LCK_ByCopy && Name.Ty->isScalar();
      Made.Children.push_back(Copies ? ir::load(Captured) : Captured);
    }
    if (Capture.getCaptureKind() == LCK_ByCopy && !type(Var.getType())->Trivial)
      Made.Does = anything();
  }
  for (const ParmVarDecl *Parameter : E.getCallOperator()->parameters())
    Inside.insert(Parameter);
  Made.Children.push_back(statement(E.getBody()));
  if (Written && Shared.keysAStatic(*E.getLambdaClass()))
    Made.Unique = "a lambda whose type gives a template a static of its own";
  return at(std::move(Made), E.getSourceRange());
}

} // namespace loopwright::frontend
