// Calls, and what a callee does: known by name, by attribute, or from its body.
#include "frontend/Lifter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;

namespace {

bool isListed(StringRef Word, StringRef List) { return List.contains((" " + Word + " ").str()); }

constexpr StringRef ExactMath = " abs ceil copysign floor fmax fmin isfinite isinf isnan nearbyint"
                                " rint round signbit trunc ";
constexpr StringRef FailingMath =
    " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim fma"
    " fmod hypot ilogb ldexp llrint llround log log10 log1p log2 logb lrint lround nextafter pow"
    " remainder scalbn sin sinh sqrt tan tanh tgamma ";

/// See ir::Function::Math.
std::string mathName(const FunctionDecl &Function) {
  const SourceManager &SM = Function.getASTContext().getSourceManager();
  const bool Standard = Function.getBuiltinID() != 0 || isInLibrary(&Function) ||
                        (SM.isInSystemHeader(Function.getLocation()) &&
                         Function.getDeclContext()->getRedeclContext()->isTranslationUnit());
  if (!Standard || !Function.getIdentifier() || isa<CXXMethodDecl>(Function) ||
      !llvm::all_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
        return Parameter->getType()->isRealType();
      }))
    return "";
  StringRef Whole = Function.getName();
  Whole.consume_front("__builtin_");
  if (isListed(Whole, " labs llabs fabs fabsf fabsl "))
    return "abs";
  const bool Suffixed = Whole.ends_with("f") || Whole.ends_with("l");
  for (const StringRef Name : {Whole, Whole.drop_back(Suffixed ? 1 : 0)})
    if (isListed(Name, ExactMath) || isListed(Name, FailingMath))
      return Name.str();
  return "";
}

bool isConvergent(const FunctionDecl &Function) {
  const StringRef Name = Function.getIdentifier() ? Function.getName() : "";
  constexpr StringRef Prefixes[] = {"__sync",  "__shfl",   "__ballot",   "__any",       "__all",
                                    "__match", "__reduce", "__nvvm_bar", "__activemask"};
  return Function.hasAttr<ConvergentAttr>() ||
         (Function.getASTContext().getLangOpts().CUDA &&
          llvm::any_of(Prefixes, [&](StringRef Prefix) { return Name.starts_with(Prefix); }));
}

/// A function of the standard library that runs none of the user's code and stores nothing, apart
/// from stepping the iterator that it is called on.
bool onlyObserves(const FunctionDecl &Function) {
  if (!isInLibrary(&Function))
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  const OverloadedOperatorKind Operator = Function.getOverloadedOperator();
  if (!Method)
    return isMinMaxOrClamp(Function) || (Operator != OO_None &&
                                         llvm::all_of(Function.parameters(),
                                                      [](const ParmVarDecl *One) {
                                                        return One->getType()->isIntegerType() ||
                                                               isLibraryIterator(One->getType());
                                                      }) &&
                                         Function.getReturnType()->isObjectType());
  if (Method->isStatic())
    return false;
  if (isLibraryIterator(Method->getThisType()->getPointeeType()))
    return true;
  const CXXRecordDecl *Class = Method->getParent();
  const bool Sequence = isLibraryName(Class, {"vector", "array", "span", "deque", "basic_string",
                                              "basic_string_view", "valarray", "initializer_list"});
  if (isLibraryName(Class, {"unique_ptr", "__shared_ptr", "__shared_ptr_access"}))
    return Method->isConst();
  if (!Sequence && !isLibraryName(Class, {"list", "forward_list", "map", "set", "multimap",
                                          "multiset", "unordered_map", "unordered_set"}))
    return false;
  return (Sequence && Operator == OO_Subscript &&
          Method->getParamDecl(0)->getType()->isIntegerType()) ||
         (Method->getNumParams() == 0 &&
          isLibraryName(Method, {"begin", "end", "cbegin", "cend", "rbegin", "rend", "size",
                                 "length", "empty", "data", "c_str", "front", "back"}));
}

std::optional<ir::Effects> declaredEffects(const FunctionDecl &Function) {
  if (const std::string Math = mathName(Function); !Math.empty())
    return ir::Effects{.SetsErrno = Function.getASTContext().getLangOpts().MathErrno &&
                                    !isListed(Math, ExactMath)};
  if (Function.isTrivial())
    return ir::Effects{.ReadsMemory = Function.getNumParams() > 0,
                       .WritesMemory = Function.getOverloadedOperator() == OO_Equal};
  const bool HasObjects = isa<CXXMethodDecl>(Function) ||
                          llvm::any_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
                            return Parameter->getType()->isReferenceType();
                          });
  if (Function.hasAttr<ConstAttr>() || Function.hasAttr<PureAttr>())
    return ir::Effects{.ReadsMemory = HasObjects || !Function.hasAttr<ConstAttr>(),
                       .MayLeave = Function.isNoReturn()};
  if (onlyObserves(Function)) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
    const bool Steps = Method && !Method->isConst() && Method->isOverloadedOperator() &&
                       isLibraryIterator(Method->getThisType()->getPointeeType());
    return ir::Effects{.ReadsMemory = true, .WritesMemory = Steps};
  }
  if (containerOperation(&Function) == ContainerOperation::At)
    return ir::Effects{.ReadsMemory = true, .MayLeave = true};
  switch (Function.getBuiltinID() != 0 ? Function.getMemoryFunctionKind() : 0) {
  case Builtin::BImemcpy:
  case Builtin::BImemmove:
  case Builtin::BImemset:
    return ir::Effects{.ReadsMemory = true, .WritesMemory = true};
  case Builtin::BImemcmp:
  case Builtin::BIstrlen:
    return ir::Effects{.ReadsMemory = true};
  default:
    return std::nullopt;
  }
}

/// Whether the lvalue is, or is a part of, a variable for which Owns holds.
bool isPrivate(NodeRef Lvalue, llvm::function_ref<bool(const ir::VariableRef &)> Owns) {
  for (Lvalue = ir::bare(Lvalue); !Lvalue->is(Kind::Name); Lvalue = ir::bare(Lvalue->child(0))) {
    const bool Part =
        (Lvalue->is(Kind::Member) && !Lvalue->Arrow && !Lvalue->Irregular) ||
        (Lvalue->is(Kind::Subscript) && Lvalue->child(0)->Ty->is(ir::TypeKind::Array));
    if (!Part)
      return false;
  }
  return !Lvalue->Var->Reference && Owns(Lvalue->Var);
}

SourceRange ownTokens(const Expr *Object) {
  while (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Object->IgnoreImplicit())) {
    if (Call->getOperator() != OO_Arrow)
      break;
    Object = Call->getArg(0);
  }
  return Object->getSourceRange();
}

/// The `0` that tells `x++` from `++x`.
bool isPostfixMarker(const CallExpr &Call, const Expr *Argument) {
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
  return Operator && Call.getNumArgs() == 2 && Argument == Call.getArg(1) &&
         (Operator->getOperator() == OO_PlusPlus || Operator->getOperator() == OO_MinusMinus);
}

} // namespace

ir::Effects Lifter::effectsOf(const FunctionDecl &Callee) {
  if (isConvergent(Callee)) {
    ir::Effects Does = anything();
    Does.Convergent = true;
    return Does;
  }
  if (const std::optional<ir::Effects> Declared = declaredEffects(Callee))
    return *Declared;
  const FunctionDecl *Definition = visibleDefinition(Callee);
  if (!Definition || isa<CXXDestructorDecl>(Callee))
    return anything();
  const auto [Known, IsNew] = Shared.CalleeEffects.try_emplace(Definition);
  if (!IsNew) {
    ir::Effects Does = Known->second.value_or(anything());
    Does.Convergent |= Does.Observable && anything().Convergent;
    return Does;
  }
  const ir::Effects Does = effectsOfBody(*Definition);
  Shared.CalleeEffects[Definition] = Does;
  return Does;
}

ir::Effects Lifter::effectsOfBody(const FunctionDecl &Definition) {
  Frame Callee{&Definition};
  const NodeRef Body = liftBody(Callee);
  if (!Body)
    return anything();
  const auto Owns = [&](const ir::VariableRef &Var) {
    return Var == Callee.This || Var == This || Callee.owns(Var);
  };
  ir::Effects Does{.MayLeave = Definition.isNoReturn()};
  ir::forEach(Body, [&](const NodeRef &N) {
    Does |= N->Does;
    if (N->Callee)
      Does |= N->Callee->Does;
    const bool Endless = N->is(Kind::Loop) && N->Loop->Form != ir::LoopForm::Range &&
                         (!N->condition() || ir::constantValue(N->condition()).value_or(0) != 0);
    Does.MayLeave |= N->Checked || Endless || N->is(Kind::Goto);
    if (N->is(Kind::Loop) && N->Loop->Form == ir::LoopForm::Range)
      Does |= N->child(1)->Ty->Element ? ir::Effects{.ReadsMemory = true} : anything();
    Does.ReadsMemory |= N->is(Kind::Size) || N->is(Kind::Data) ||
                        (N->is(Kind::Subscript) && N->child(0)->Ty->is(ir::TypeKind::Container)) ||
                        (N->is(Kind::Member) && N->Irregular);
    const bool Stores = N->is(Kind::Assign) || N->is(Kind::Step);
    if (!Stores && !N->is(Kind::Load))
      return;
    Does.Observable |= N->child(0)->Ty->Volatile;
    if (!isPrivate(N->child(0), Owns)) {
      Does.ReadsMemory = true;
      Does.WritesMemory |= Stores;
    }
  });
  return Does;
}

/// A lambda that a local holds since before the region, and whose copies of variables are still
/// equal to those.
bool Lifter::isOuterLambda(const Expr *Closure) const {
  const auto *Name = dyn_cast<DeclRefExpr>(Closure->IgnoreParenImpCasts());
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  const auto *Lambda = Var && Var->hasInit() && !isa<ParmVarDecl>(Var)
                           ? dyn_cast<LambdaExpr>(Var->getInit()->IgnoreUnlessSpelledInSource())
                           : nullptr;
  if (Closure->getType()->getAsCXXRecordDecl()->capture_size() == 0)
    return true;
  if (!Lambda || Inside.contains(Var) || !Var->hasLocalStorage() || Lambda->isMutable() ||
      ownerOf(Var) != Around.functionAt(&Root))
    return false;
  return llvm::all_of(Lambda->captures(), [&](const LambdaCapture &Capture) {
    if (Capture.getCaptureKind() != LCK_ByCopy)
      return Capture.getCaptureKind() != LCK_StarThis && !Lambda->isInitCapture(&Capture);
    const ValueDecl *Copied = Capture.getCapturedVar();
    return !Lambda->isInitCapture(&Capture) && isa<VarDecl>(Copied) &&
           Copied->getType()->isScalarType() && !Around.changes(Copied);
  });
}

/// `std::numeric_limits<T>::max()`
NodeRef Lifter::foldedCall(const CallExpr &E) {
  const FunctionDecl &Callee = *E.getDirectCallee();
  const FunctionDecl &Caller = *Around.functionAt(&Root);
  // Another function may ask whether it runs at compile time.
  const bool SameAlways =
      isLibraryName(dyn_cast<CXXRecordDecl>(Callee.getParent()), {"numeric_limits"}) ||
      (!InCallee && !Caller.isConstexpr() && !isLambdaCallOperator(&Caller));
  if (!Callee.isConstexpr() || E.getNumArgs() != 0 || !SameAlways || !E.isPRValue() ||
      !isa<DeclRefExpr>(E.getCallee()->IgnoreImpCasts()) || E.isValueDependent() ||
      !E.getType()->isArithmeticType() || !E.isEvaluatable(Context))
    return nullptr;
  return constant(&E, textOf(&E));
}

NodeRef Lifter::call(const CallExpr &E, bool ResultIsLoaded) {
  const CallParts Parts = partsOfCall(E);
  if (!Parts.Callee)
    return opaque(&E, anything());
  const FunctionDecl &Callee = *Parts.Callee;
  if (isTrivialAssignment(E))
    return at({.Is = Kind::Assign,
               .Ty = type(E.getType().getUnqualifiedType()),
               .Children = {expression(Parts.Object), value(Parts.Arguments.front())}},
              E.getSourceRange());
  if (NodeRef Constant = foldedCall(E))
    return Constant;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  const Expr *Named = E.getCallee()->IgnoreParenImpCasts();
  if ((Method && Method->isImplicitObjectMemberFunction()) != (Parts.Object != nullptr) ||
      (!Parts.Object && !isa<DeclRefExpr>(Named)) || isa<UserDefinedLiteral, CUDAKernelCallExpr>(E))
    return opaque(&E, isa<CUDAKernelCallExpr>(E) ? anything() : effectsOf(Callee));

  const bool MaySummarize = !isLambdaCallOperator(&Callee) || isOuterLambda(Parts.Object);
  ir::Function Probe;
  if (MaySummarize)
    summarize(Callee, ResultIsLoaded, Probe);
  ir::Nodes Operands;
  if (Parts.Object)
    Operands.push_back(object(Parts.Object));
  for (const auto &[Index, Argument] : llvm::enumerate(Parts.Arguments)) {
    const bool AsValue =
        Probe.Summary && Index < Probe.Parameters.size() && !Probe.Parameters[Index]->Reference;
    if (isPostfixMarker(E, Argument))
      Operands.push_back(ir::literal(0));
    else
      Operands.push_back(AsValue ? value(Argument) : expression(Argument));
  }

  const auto *Member = dyn_cast<MemberExpr>(Named);
  const bool Simple = !Member || (!Member->hasQualifier() && !Member->hasExplicitTemplateArgs());
  ir::Node Made = call(Callee, Parts.Object ? Callee.getNameAsString() : textOf(Named),
                       std::move(Operands), Parts.Arrow, ResultIsLoaded, MaySummarize);
  if (Made.is(Kind::Call)) {
    // An operator may be one that only the types of its operands find.
    Made.Inaccessible = !Simple || isa<CXXConversionDecl>(Callee) ||
                        (isa<CXXOperatorCallExpr>(E) && !Parts.Object) ||
                        (!Written && Made.Callee->Math.empty());
    // A builtin's declaration has no real type.
    if (Callee.getBuiltinID() != 0)
      Made.Ty = type(E.getType());
    const NodeRef Element = Method && Method->isConst() && !Made.Arrow
                                ? ir::bare(ir::inlined(ir::make(Made)))
                                : nullptr;
    const auto ReturnsElement = [&](const NamedDecl *Other) {
      const auto *Twin = dyn_cast<CXXMethodDecl>(Other);
      if (!Twin || Twin->isConst() || Twin->getAccess() != AS_public ||
          !Twin->getReturnType()->isLValueReferenceType() ||
          !llvm::equal(Twin->getType()->castAs<FunctionProtoType>()->param_types(),
                       Callee.getType()->castAs<FunctionProtoType>()->param_types()))
        return false;
      const NodeRef Same =
          ir::inlined(ir::make(call(*Twin, "", Made.Children, false, false, true)));
      return Same && ir::sameMeaning(Same, Element->child(0));
    };
    if (Element && Element->is(Kind::Load) &&
        llvm::any_of(Method->getParent()->lookup(Callee.getDeclName()), ReturnsElement))
      Made.Text = "twin";
  }
  // The arrow of `it->first` is the member access's.
  const bool Selects = isa<CXXOperatorCallExpr>(E) && Callee.getOverloadedOperator() == OO_Arrow;
  return at(std::move(Made), Selects ? ownTokens(Parts.Object) : E.getSourceRange());
}

ir::Node Lifter::call(const FunctionDecl &Callee, std::string Name, ir::Nodes Operands, bool Arrow,
                      bool ResultIsLoaded, bool MaySummarize) {
  const QualType Result = Callee.getReturnType().getNonReferenceType();
  const ContainerOperation Operation = containerOperation(&Callee);
  if (Operation != ContainerOperation::None && !Arrow) {
    const bool Element =
        Operation == ContainerOperation::Subscript || Operation == ContainerOperation::At;
    const Kind Query = Operation == ContainerOperation::Size ? Kind::Size : Kind::Data;
    return {.Is = Element ? Kind::Subscript : Query,
            .Ty = type(Result),
            .Children = std::move(Operands),
            .Checked = Operation == ContainerOperation::At};
  }
  ir::Function Called;
  if (MaySummarize)
    summarize(Callee, ResultIsLoaded, Called);
  Called.Name = std::move(Name);
  Called.Math = mathName(Callee);
  Called.Does = effectsOf(Callee);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);

  if (!Method || !Method->isImplicitObjectMemberFunction())
    Operands.insert(Operands.begin(), nullptr);
  const bool IsValue = Called.Summary && givesValue(Callee, ResultIsLoaded, Shared);
  return {.Is = Kind::Call,
          .Ty = type(IsValue ? Result.getUnqualifiedType() : Result),
          .Children = std::move(Operands),
          .Callee = std::make_shared<const ir::Function>(std::move(Called)),
          .Arrow = Arrow};
}

} // namespace loopwright::frontend
