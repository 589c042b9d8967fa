#include "frontend/Syntax.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtOpenMP.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

using Parts = SmallVector<const Stmt *, 4>;

/// Stmt::children() stops at a pointer to such an array.
void addArraySizes(QualType Ty, Parts &Into) {
  while (!Ty.isNull() && Ty->isVariablyModifiedType() && !Ty->getAs<TypedefType>()) {
    const ArrayType *Array = Ty->getAsArrayTypeUnsafe();
    if (const auto *Variable = dyn_cast_or_null<VariableArrayType>(Array))
      Into.push_back(Variable->getSizeExpr());
    Ty = Array ? Array->getElementType() : Ty->getPointeeType();
  }
}

Parts partsOfDeclaration(const DeclStmt &Statement) {
  Parts Found;
  for (const Decl *D : Statement.decls()) {
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(D))
      addArraySizes(Alias->getUnderlyingType(), Found);
    if (const auto *Var = dyn_cast<VarDecl>(D)) {
      addArraySizes(Var->getType(), Found);
      Found.push_back(Var->getInit());
    }
  }
  return Found;
}

Parts wrappedPartsOf(const Stmt *S) {
  if (const auto *Declaration = dyn_cast<DeclStmt>(S))
    return partsOfDeclaration(*Declaration);
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(S))
    return {Range->getInit(), Range->getRangeInit(), Range->getLoopVarStmt(), Range->getBody()};
  if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(S))
    return {Coroutine->getBody()};
  if (const auto *Suspend = dyn_cast<CoroutineSuspendExpr>(S))
    return {Suspend->getCommonExpr()};
  if (const auto *Return = dyn_cast<CoreturnStmt>(S))
    return {Return->getPromiseCall() ? Return->getPromiseCall() : Return->getOperand()};
  if (const auto *Generic = dyn_cast<GenericSelectionExpr>(S);
      Generic && !Generic->isResultDependent())
    return {Generic->getResultExpr()};
  Parts Found;
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(S))
    addArraySizes(Cast->getTypeAsWritten(), Found);
  llvm::append_range(Found, S->children());
  return Found;
}

const ClassTemplateSpecializationDecl *specializationOf(QualType Ty) {
  return dyn_cast_or_null<ClassTemplateSpecializationDecl>(Ty->getAsCXXRecordDecl());
}

QualType typeArgument(const ClassTemplateSpecializationDecl &Class, unsigned Index) {
  const TemplateArgumentList &Arguments = Class.getTemplateArgs();
  return Index < Arguments.size() && Arguments[Index].getKind() == TemplateArgument::Type
             ? Arguments[Index].getAsType()
             : QualType();
}

std::optional<ir::Elements> storageOf(const CXXRecordDecl *Record) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Record);
  if (!isLibraryName(Class, {"vector", "array", "span"}) || typeArgument(*Class, 0).isNull())
    return std::nullopt;
  if (Class->getName() != "vector")
    return Class->getName() == "array" ? ir::Elements::Inline : ir::Elements::Viewed;
  if (typeArgument(*Class, 0)->isBooleanType() || typeArgument(*Class, 1).isNull())
    return std::nullopt;
  // Another allocator may hand out memory that the program has other names for.
  return isLibraryName(specializationOf(typeArgument(*Class, 1)), {"allocator"})
             ? ir::Elements::Owned
             : ir::Elements::Viewed;
}

} // namespace

const Stmt *unwrapped(const Stmt *S) {
  while (S) {
    const auto *Attributed = dyn_cast<AttributedStmt>(S);
    if (Attributed && llvm::all_of(Attributed->getAttrs(), llvm::IsaPred<LoopHintAttr>))
      S = Attributed->getSubStmt();
    else if (const auto *Construct = dyn_cast<OMPExecutableDirective>(S))
      S = Construct->isStandaloneDirective() || !Construct->hasAssociatedStmt()
              ? nullptr
              : Construct->getAssociatedStmt();
    else if (const auto *Captured = dyn_cast<CapturedStmt>(S))
      S = Captured->getCapturedStmt();
    else if (const auto *Canonical = dyn_cast<OMPCanonicalLoop>(S))
      S = Canonical->getLoopStmt();
    else
      break;
  }
  return S;
}

Parts partsOf(const Stmt *S) {
  Parts Found;
  for (const Stmt *Part : wrappedPartsOf(S))
    if (const Stmt *Inner = unwrapped(Part))
      Found.push_back(Inner);
  return Found;
}

void walk(const Stmt *Root, llvm::function_ref<bool(const Stmt *, const Stmt *)> Visit) {
  std::vector<std::pair<const Stmt *, const Stmt *>> Waiting{{Root, nullptr}};
  while (!Waiting.empty()) {
    const auto [S, Parent] = Waiting.back();
    Waiting.pop_back();
    if (!S || !Visit(S, Parent))
      continue;
    const Parts Inner = partsOf(S);
    for (const Stmt *Part : llvm::reverse(Inner))
      Waiting.emplace_back(Part, S);
  }
}

const Stmt *loopBody(const Stmt *S) {
  if (const auto *For = dyn_cast_or_null<ForStmt>(S))
    return For->getBody();
  if (const auto *While = dyn_cast_or_null<WhileStmt>(S))
    return While->getBody();
  if (const auto *Do = dyn_cast_or_null<DoStmt>(S))
    return Do->getBody();
  const auto *Range = dyn_cast_or_null<CXXForRangeStmt>(S);
  return Range ? Range->getBody() : nullptr;
}

bool runsOnce(const Stmt *S) {
  const auto *Do = dyn_cast<DoStmt>(S);
  const Expr *Condition = Do ? Do->getCond()->IgnoreParenImpCasts() : nullptr;
  if (const auto *Number = dyn_cast_or_null<IntegerLiteral>(Condition))
    return Number->getValue().isZero();
  const auto *Truth = dyn_cast_or_null<CXXBoolLiteralExpr>(Condition);
  return Truth && !Truth->getValue();
}

const Expr *plain(const Expr *E) {
  while (true) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(E);
    if (const auto *Full = dyn_cast<FullExpr>(E))
      E = Full->getSubExpr();
    else if (Cast &&
             (Cast->getCastKind() == CK_NoOp || Cast->getCastKind() == CK_UserDefinedConversion ||
              Cast->getCastKind() == CK_ConstructorConversion))
      E = Cast->getSubExpr();
    else
      return E;
  }
}

const FunctionDecl *ownerOf(const Decl *D) {
  const DeclContext *Holder = D->getDeclContext();
  while (isa_and_nonnull<CapturedDecl, BlockDecl>(Holder))
    Holder = Holder->getParent();
  return dyn_cast_or_null<FunctionDecl>(Holder);
}

const FunctionDecl *outsideLambdas(const FunctionDecl *Function) {
  while (isLambdaCallOperator(Function) && ownerOf(cast<CXXMethodDecl>(Function)->getParent()))
    Function = ownerOf(cast<CXXMethodDecl>(Function)->getParent());
  return Function;
}

bool isInLibrary(const Decl *D) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *Around = D->getDeclContext(); Around; Around = Around->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Around))
      Outermost = Namespace;
  return Outermost && (Outermost->getName() == "std" || Outermost->getName() == "__gnu_cxx") &&
         D->getASTContext().getSourceManager().isInSystemHeader(D->getLocation());
}

bool isLibraryName(const NamedDecl *D, std::initializer_list<StringRef> Names) {
  return D && D->getIdentifier() && llvm::is_contained(Names, D->getName()) && isInLibrary(D);
}

std::optional<ir::Elements> containerStorage(QualType Ty) {
  return storageOf(Ty->getAsCXXRecordDecl());
}

bool isLibraryIterator(QualType Ty) {
  const CXXRecordDecl *Class = Ty.getNonReferenceType()->getAsCXXRecordDecl();
  if (isLibraryName(Class,
                    {"reverse_iterator", "move_iterator", "__normal_iterator", "__wrap_iter"})) {
    const auto *Adaptor = dyn_cast<ClassTemplateSpecializationDecl>(Class);
    const QualType Adapted = Adaptor ? typeArgument(*Adaptor, 0) : QualType();
    return !Adapted.isNull() && (Adapted->isPointerType() || isLibraryIterator(Adapted));
  }
  return isLibraryName(Class, {"_Deque_iterator", "_List_iterator", "_List_const_iterator",
                               "_Fwd_list_iterator", "_Fwd_list_const_iterator",
                               "_Rb_tree_iterator", "_Rb_tree_const_iterator", "_Node_iterator",
                               "_Node_const_iterator", "_Node_iterator_base", "__deque_iterator",
                               "__list_iterator", "__list_const_iterator"});
}

bool isConstScalarReference(QualType Ty) {
  if (!Ty->isLValueReferenceType() || Ty->isDependentType())
    return false;
  const QualType Referred = Ty.getNonReferenceType();
  return Referred.isConstQualified() && !Referred.isVolatileQualified() &&
         Referred->isBuiltinType() && Referred->isArithmeticType();
}

bool isMinMaxOrClamp(const FunctionDecl &Function) {
  return isLibraryName(&Function, {"min", "max", "clamp"}) &&
         Function.getNumParams() == (Function.getName() == "clamp" ? 3U : 2U) &&
         llvm::all_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
           return isConstScalarReference(Parameter->getType());
         });
}

ContainerOperation containerOperation(const FunctionDecl *Function) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Function);
  if (!Method || Method->isStatic() || !storageOf(Method->getParent()))
    return ContainerOperation::None;
  if (Method->getOverloadedOperator() == OO_Subscript)
    return ContainerOperation::Subscript;
  if (isLibraryName(Method, {"at"}))
    return ContainerOperation::At;
  if (isLibraryName(Method, {"size"}))
    return ContainerOperation::Size;
  return isLibraryName(Method, {"data"}) ? ContainerOperation::Data : ContainerOperation::None;
}

CallParts partsOfCall(const CallExpr &Call) {
  CallParts Found{Call.getDirectCallee()};
  llvm::append_range(Found.Arguments, Call.arguments());
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Found.Callee);
  if (!Method || Method->isExplicitObjectMemberFunction())
    return Found;
  if (isa<CXXOperatorCallExpr>(Call)) {
    Found.Object = Found.Arguments.front();
    Found.Arguments.erase(Found.Arguments.begin());
  } else if (const auto *Member = dyn_cast<MemberExpr>(Call.getCallee()->IgnoreParenImpCasts())) {
    Found.Object = Member->getBase();
    Found.Arrow = Member->isArrow();
  }
  return Found;
}

bool isTrivialAssignment(const CallExpr &Call) {
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
  return Operator && Operator->getOperator() == OO_Equal && Call.getDirectCallee() &&
         Call.getDirectCallee()->isTrivial();
}

bool isTrivialCopy(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl *Constructor = Construct.getConstructor();
  return Constructor->isCopyOrMoveConstructor() && Constructor->isTrivial() &&
         Construct.getNumArgs() == 1;
}

} // namespace loopwright::frontend
