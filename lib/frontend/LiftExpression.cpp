// The expressions that the tree has kinds for.
#include "frontend/Lifter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;
using ir::Op;

namespace {

/// None for `=` and for the operators that the tree lacks.
Op operatorOf(BinaryOperatorKind Code) {
  if (BinaryOperator::isCompoundAssignmentOp(Code))
    Code = BinaryOperator::getOpForCompoundAssignment(Code);
  constexpr std::pair<BinaryOperatorKind, Op> Table[] = {
      {BO_Add, Op::Add},    {BO_Sub, Op::Sub},         {BO_Mul, Op::Mul},    {BO_Div, Op::Div},
      {BO_Rem, Op::Rem},    {BO_Shl, Op::Shl},         {BO_Shr, Op::Shr},    {BO_And, Op::BitAnd},
      {BO_Or, Op::BitOr},   {BO_Xor, Op::BitXor},      {BO_LT, Op::Less},    {BO_LE, Op::LessEqual},
      {BO_GT, Op::Greater}, {BO_GE, Op::GreaterEqual}, {BO_EQ, Op::Equal},   {BO_NE, Op::NotEqual},
      {BO_LAnd, Op::And},   {BO_LOr, Op::Or},          {BO_Comma, Op::Comma}};
  const auto *Found = llvm::find_if(Table, [&](const auto &Row) { return Row.first == Code; });
  return Found == std::end(Table) ? Op::None : Found->second;
}

Op operatorOf(UnaryOperatorKind Code) {
  constexpr std::pair<UnaryOperatorKind, Op> Table[] = {
      {UO_Minus, Op::Negate},   {UO_Plus, Op::Plus},         {UO_LNot, Op::Not},
      {UO_Not, Op::Complement}, {UO_Deref, Op::Dereference}, {UO_AddrOf, Op::AddressOf}};
  const auto *Found = llvm::find_if(Table, [&](const auto &Row) { return Row.first == Code; });
  return Found == std::end(Table) ? Op::None : Found->second;
}

bool convertsScalar(const CastExpr &Cast) {
  constexpr CastKind Kinds[] = {CK_IntegralCast,       CK_IntegralToBoolean,  CK_IntegralToFloating,
                                CK_FloatingToIntegral, CK_FloatingToBoolean,  CK_FloatingCast,
                                CK_PointerToBoolean,   CK_PointerToIntegral,  CK_IntegralToPointer,
                                CK_NullToPointer,      CK_ArrayToPointerDecay};
  return llvm::is_contained(Kinds, Cast.getCastKind()) ||
         (Cast.isPRValue() && Cast.getType()->isPointerType() &&
          (Cast.getCastKind() == CK_BitCast || Cast.getCastKind() == CK_NoOp));
}

bool namesVariable(const Expr *E) {
  bool Found = false;
  walk(E, [&](const Stmt *S, const Stmt *) {
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    Found |= (Name && isa<VarDecl, BindingDecl>(Name->getDecl())) || isa<CXXThisExpr, StmtExpr>(S);
    return !Found;
  });
  return Found;
}

/// The variable that a name or a static member stands for.
const VarDecl *variableOf(const Expr *E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return dyn_cast<VarDecl>(Name->getDecl());
  const auto *Member = dyn_cast<MemberExpr>(E);
  if (!Member || !isa<DeclRefExpr, CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    return nullptr;
  return dyn_cast<VarDecl>(Member->getMemberDecl());
}

bool isErrno(const UnaryOperator &E) {
  const auto *Call = dyn_cast<CallExpr>(E.getSubExpr()->IgnoreParenImpCasts());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return E.getOpcode() == UO_Deref && Callee && Callee->getIdentifier() &&
         llvm::is_contained({"__errno_location", "__errno", "__error", "_errno"},
                            Callee->getName());
}

/// Members are told apart by name, so a class must not have two of one name.
bool addFieldNames(const CXXRecordDecl *Class, llvm::StringSet<> &Names) {
  if (!Class || !Class->hasDefinition())
    return false;
  for (const FieldDecl *Field : Class->getDefinition()->fields())
    if (!Names.insert(Field->getName()).second)
      return false;
  return llvm::all_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
    return !Base.isVirtual() && addFieldNames(Base.getType()->getAsCXXRecordDecl(), Names);
  });
}

} // namespace

std::string Lifter::textOf(const Expr *E) const {
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral>(E) && E->getBeginLoc().isValid()) {
    const SourceManager &SM = Context.getSourceManager();
    SmallString<32> Buffer;
    const StringRef Token =
        Lexer::getSpelling(SM.getSpellingLoc(E->getBeginLoc()), Buffer, SM, Context.getLangOpts());
    // The compiler makes up some literals, such as the argument of a postfix operator.
    if (!Token.empty() &&
        (llvm::isDigit(Token.front()) || Token.front() == '.' || Token.ends_with("'")))
      return Token.str();
  }
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  E->printPretty(Stream, nullptr, Names.policy());
  return Text;
}

NodeRef Lifter::constant(const Expr *E, std::string Text) {
  ir::Node Made{
      .Is = Kind::Literal, .Ty = type(E->getType().getUnqualifiedType()), .Text = std::move(Text)};
  if (E->getType()->isIntegralOrEnumerationType()) {
    Expr::EvalResult Result;
    if (E->isValueDependent() || !E->EvaluateAsInt(Result, Context) ||
        Result.Val.getInt().getBitWidth() > 64)
      return opaque(E, {}, {});
    Made.Value = toWide(Result.Val.getInt());
  }
  Made.Inaccessible = !Written && !isa<IntegerLiteral, FloatingLiteral, CharacterLiteral,
                                       CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, StringLiteral>(E);
  return at(std::move(Made), E->getSourceRange());
}

/// `N`, where it is a constant that needs no parentheses as an operand.
NodeRef Lifter::constantMacro(const Expr *E) {
  if (!Written || !E->isPRValue() || E->isValueDependent() ||
      !isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, GNUNullExpr,
           ParenExpr, UnaryOperator, DeclRefExpr, CallExpr, UnaryExprOrTypeTraitExpr>(E) ||
      isa<CXXOperatorCallExpr>(E) || !E->getType()->isScalarType() || !E->getExprLoc().isMacroID())
    return nullptr;
  const StringRef Name = Shared.Text.macroFor(E->getSourceRange());
  if (Name.empty() || namesVariable(E) || !E->isEvaluatable(Context))
    return nullptr;
  return constant(E, Name.str());
}

NodeRef Lifter::expression(const Expr *E) {
  if (!E)
    return nullptr;
  const Nesting Level(*this);
  E = plain(E);
  if (NodeRef Constant = constantMacro(E))
    return Constant;
  if (const auto *Paren = dyn_cast<ParenExpr>(E)) {
    NodeRef Inner = expression(Paren->getSubExpr());
    return at({.Is = Kind::Paren, .Ty = Inner->Ty, .Children = {Inner}}, E->getSourceRange());
  }
  if (const auto *Self = dyn_cast<CXXThisExpr>(E)) {
    const NodeRef Pointer = thisPointer(E->getType());
    if (Self->isImplicit())
      return Pointer;
    return ir::load(at(*Pointer->child(0), E->getSourceRange(), Self->getLocation()));
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return reference(E, *Name->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return member(*Member);
  return E->isTypeDependent() ? dependent(E) : known(E);
}

NodeRef Lifter::known(const Expr *E) {
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, StringLiteral,
          CXXNullPtrLiteralExpr, GNUNullExpr, TypeTraitExpr>(E))
    return constant(E, textOf(E));
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(E))
    return Size->getTypeOfArgument()->isVariablyModifiedType() ? opaque(E, {})
                                                               : constant(E, textOf(E));
  if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(E);
      Argument && E->getType()->isIntegralOrEnumerationType() && E->isPRValue())
    return constant(E, Argument->getParameter()->getNameAsString());
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return unary(*Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return binary(*Binary);
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return cast(*Cast);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E))
    return subscript(*Subscript);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(*Call, false);
  if (isa<ConditionalOperator>(E) && E->isPRValue())
    return value(E);
  return other(E);
}

NodeRef Lifter::dependent(const Expr *E) {
  const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E);
  if (Subscript && Subscript->getRHS()->getType()->isIntegerType()) {
    const QualType Base = Subscript->getLHS()->getType();
    if (Base->isPointerType() || Base->isArrayType()) {
      NodeRef Elements =
          Base->isArrayType() ? expression(Subscript->getLHS()) : value(Subscript->getLHS());
      return at({.Is = Kind::Subscript,
                 .Ty = type(Base)->Element,
                 .Children = {Elements, value(Subscript->getRHS())}},
                E->getSourceRange());
    }
  }
  return other(E);
}

NodeRef Lifter::value(const Expr *E) {
  const Nesting Level(*this);
  E = plain(E);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E))
    return expression(Temporary->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return unwritten(Default->getExpr(), true);
  const ir::TypeRef Ty = type(E->getType().getUnqualifiedType());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E); Choice && !E->isTypeDependent())
    return at({.Is = Kind::Conditional,
               .Ty = Ty,
               .Children = {expression(Choice->getCond()), value(Choice->getTrueExpr()),
                            value(Choice->getFalseExpr())}},
              E->getSourceRange());
  if (!E->isGLValue())
    return expression(E);

  const auto Load = [&](NodeRef Lvalue) {
    return ir::make({.Is = Kind::Load, .Ty = Ty, .Children = {std::move(Lvalue)}});
  };
  if (const auto *Paren = dyn_cast<ParenExpr>(E)) {
    NodeRef Inner = value(Paren->getSubExpr());
    const bool Loads = Inner->is(Kind::Load);
    Inner = Loads ? Inner->child(0) : Inner;
    Inner = at({.Is = Kind::Paren, .Ty = Inner->Ty, .Children = {Inner}}, E->getSourceRange());
    return Loads ? Load(Inner) : Inner;
  }
  if (const auto *Comma = dyn_cast<BinaryOperator>(E);
      Comma && Comma->isCommaOp() && !E->isTypeDependent())
    return at({.Is = Kind::Binary,
               .Operator = Op::Comma,
               .Ty = Ty,
               .Children = {expression(Comma->getLHS()), value(Comma->getRHS())}},
              E->getSourceRange());
  if (const VarDecl *Var = variableOf(E))
    if (const NodeRef Constant = constantVariable(*Var, textOf(E)))
      return at(*Constant, E->getSourceRange());
  const auto *Call = dyn_cast<CallExpr>(E);
  NodeRef Lvalue = Call && !E->isTypeDependent() ? call(*Call, true) : expression(E);
  const bool IsValue = Lvalue->is(Kind::Assign) || Lvalue->is(Kind::Step) ||
                       (Call && Lvalue->is(Kind::Call) && Lvalue->Callee->Summary &&
                        givesValue(*Call->getDirectCallee(), true, Shared));
  return IsValue ? Lvalue : Load(Lvalue);
}

/// The object of a member access. The members of its bases count as its own where they can.
NodeRef Lifter::object(const Expr *E) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(plain(E));
  if (!Cast ||
      (Cast->getCastKind() != CK_DerivedToBase && Cast->getCastKind() != CK_UncheckedDerivedToBase))
    return expression(E);
  const QualType Derived = Cast->getSubExpr()->getType();
  llvm::StringSet<> Fields;
  const bool Plain = addFieldNames(Derived->isPointerType() ? Derived->getPointeeCXXRecordDecl()
                                                            : Derived->getAsCXXRecordDecl(),
                                   Fields) &&
                     !containerStorage(E->getType()) &&
                     llvm::all_of(Cast->path(), [&](const CXXBaseSpecifier *Base) {
                       return Base->getAccessSpecifier() == AS_public ||
                              (Written && isa<CXXThisExpr>(Cast->getSubExpr()));
                     });
  return Plain ? object(Cast->getSubExpr()) : expression(E);
}

NodeRef Lifter::unwritten(const Expr *E, bool AsValue) {
  const llvm::SaveAndRestore Elsewhere(Written, false);
  return AsValue ? value(E) : expression(E);
}

NodeRef Lifter::nameOf(const ValueDecl &Var) {
  Inside.insert(&Var);
  return at(*ir::name(variable(Var)), SourceRange(Var.getLocation()), Var.getLocation());
}

NodeRef Lifter::reference(const Expr *E, const ValueDecl &Named) {
  if (isa<EnumConstantDecl, FunctionDecl>(Named) && !E->isTypeDependent())
    return constant(E, textOf(E));
  if (!isa<VarDecl, BindingDecl>(Named) || !Named.getIdentifier())
    return opaque(E, isa<NonTypeTemplateParmDecl>(Named) ? ir::Effects{} : anything(), {});
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  const ir::VariableRef Var = variable(Named, Written && Name ? textOf(E) : "");
  const FunctionDecl *Owner = ownerOf(&Named);
  // A lambda around the loop may not have captured what a lambda that it calls has.
  const bool Visible = Written || (InCallee && InCallee->owns(Var)) ||
                       (Around.finds(&Named, &Root) &&
                        (!Named.isCXXClassMember() || Named.getAccess() == AS_public) &&
                        (!Owner || Owner == Around.functionAt(&Root)));
  return at({.Is = Kind::Name, .Ty = type(E->getType()), .Var = Var, .Inaccessible = !Visible},
            E->getSourceRange(), Name ? Name->getLocation() : E->getExprLoc());
}

NodeRef Lifter::unary(const UnaryOperator &E) {
  if (isErrno(E))
    return opaque(&E, {.ReadsMemory = true, .Observable = true, .SetsErrno = true}, {});
  const Op Operator = operatorOf(E.getOpcode());
  if (E.isIncrementDecrementOp())
    return at({.Is = Kind::Step,
               .Operator = E.isIncrementOp() ? Op::Add : Op::Sub,
               .Ty = type(E.getType().getUnqualifiedType()),
               .Children = {expression(E.getSubExpr())},
               .Postfix = E.isPostfix()},
              E.getSourceRange());
  if (Operator == Op::None || E.getType()->isMemberPointerType())
    return opaque(&E, E.getOpcode() == UO_Coawait ? anything() : ir::Effects{});
  return at({.Is = Kind::Unary,
             .Operator = Operator,
             .Ty = type(E.getType()),
             .Children = {expression(E.getSubExpr())}},
            E.getSourceRange());
}

NodeRef Lifter::binary(const BinaryOperator &E) {
  const Op Operator = operatorOf(E.getOpcode());
  if (Operator == Op::None && !E.isAssignmentOp())
    return opaque(&E, {});
  ir::Node Made{.Is = E.isAssignmentOp() ? Kind::Assign : Kind::Binary,
                .Operator = Operator,
                .Ty = type(E.isAssignmentOp() ? E.getType().getUnqualifiedType() : E.getType()),
                .Children = {expression(E.getLHS()), expression(E.getRHS())}};
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&E))
    Made.ComputeTy = type(Compound->getComputationResultType());
  return at(std::move(Made), E.getSourceRange());
}

NodeRef Lifter::cast(const CastExpr &E) {
  const Expr *Operand = E.getSubExpr();
  const bool Implicit = isa<ImplicitCastExpr>(E);
  const CastKind How = E.getCastKind();
  if (Implicit && How == CK_LValueToRValue)
    return value(Operand);
  if (How == CK_FunctionToPointerDecay || How == CK_BuiltinFnToFnPtr)
    return Implicit ? expression(Operand) : opaque(&E, {});

  const QualType Ty = E.getType();
  const bool Same = E.isPRValue() && Ty->isScalarType() && How == CK_NoOp;
  if ((!Implicit && Ty->isVariablyModifiedType()) ||
      !(convertsScalar(E) || Same || How == CK_ToVoid))
    return opaque(&E, How == CK_Dependent || How == CK_Dynamic
                          ? anything()
                          : ir::Effects{.ReadsMemory = How == CK_LValueToRValueBitCast});
  // `(float)i` is one conversion, though Clang gives it two nodes.
  if (const auto *Inner = dyn_cast<ImplicitCastExpr>(Operand);
      Same && Inner && Inner->isPartOfExplicitCast() && convertsScalar(*Inner) &&
      Inner->getCastKind() != CK_ArrayToPointerDecay)
    Operand = Inner->getSubExpr();
  const QualType Was = Operand->getType();
  const bool Discards = How == CK_ToVoid && Was->isScalarType() && !Was.isVolatileQualified();
  NodeRef Child = Discards ? value(Operand) : expression(Operand);
  if (Implicit && Ty->isPointerType() && Was->isPointerType() &&
      Context.hasSameUnqualifiedType(Ty->getPointeeType(), Was->getPointeeType()))
    return Child;
  if (Child->Inaccessible && Child->Value && type(Ty)->isIntegral())
    return ir::literal(*Child->Value, type(Ty));
  ir::Node Made{.Is = Kind::Cast,
                .Ty = type(Ty.getUnqualifiedType()),
                .Children = {Child},
                .Implicit = Implicit};
  Made.Inaccessible = !Written && !Implicit && Made.Ty->Prefix.empty();
  return Implicit ? ir::make(std::move(Made)) : at(std::move(Made), E.getSourceRange());
}

NodeRef Lifter::subscript(const ArraySubscriptExpr &E) {
  const Expr *Base = plain(E.getBase());
  if (!Base->getType()->isPointerType() && !Base->getType()->isArrayType())
    return opaque(&E, {});
  if (const auto *Decay = dyn_cast<ImplicitCastExpr>(Base);
      Decay && Decay->getCastKind() == CK_ArrayToPointerDecay)
    Base = Decay->getSubExpr();
  return at({.Is = Kind::Subscript,
             .Ty = type(E.getType()),
             .Children = {expression(Base), expression(E.getIdx())}},
            E.getSourceRange());
}

NodeRef Lifter::member(const MemberExpr &E) {
  if (const VarDecl *Var = variableOf(&E))
    return reference(&E, *Var);
  const auto *Field = dyn_cast<FieldDecl>(E.getMemberDecl());
  const MemberExpr *Outermost = &E;
  while (const auto *Base = dyn_cast<MemberExpr>(Outermost->getBase()->IgnoreImpCasts())) {
    if (Base->getMemberDecl()->getIdentifier() || !isa<FieldDecl>(Base->getMemberDecl()))
      break;
    Outermost = Base;
  }
  const Expr *Base = Outermost->getBase();
  const auto *Unnamed = dyn_cast<DeclRefExpr>(Base->IgnoreImpCasts());
  if (Unnamed && !Unnamed->getDecl()->getIdentifier())
    return opaque(&E, anything(), {});
  if (!Field || E.isPRValue() || E.hasQualifier())
    return opaque(&E, {}, {expression(Base)});
  return at(member(object(Base), *Field, Outermost->isArrow(), E.getType()), E.getSourceRange());
}

} // namespace loopwright::frontend
