// Parses a clause's argument. Clang's parser is gone by then, so this one takes the expressions
// that bounds and factors are made of: names, members, subscripts, calls, casts, `sizeof` and
// operators.
#include "frontend/NameReader.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/OperatorPrecedence.h>
#include <clang/Lex/LiteralSupport.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;
using ir::Op;

namespace {

struct Operand {
  NodeRef Node;
  /// Set for an lvalue, and for a pointer or a class.
  QualType Ty = {};
  bool IsLvalue = false;
  /// Of a `constexpr` array or struct, or of a part of one.
  const APValue *Constant = nullptr;
};

Op binaryOperator(tok::TokenKind Token) {
  constexpr std::pair<tok::TokenKind, Op> Table[] = {
      {tok::plus, Op::Add},           {tok::minus, Op::Sub},
      {tok::star, Op::Mul},           {tok::slash, Op::Div},
      {tok::percent, Op::Rem},        {tok::lessless, Op::Shl},
      {tok::greatergreater, Op::Shr}, {tok::amp, Op::BitAnd},
      {tok::pipe, Op::BitOr},         {tok::caret, Op::BitXor},
      {tok::less, Op::Less},          {tok::lessequal, Op::LessEqual},
      {tok::greater, Op::Greater},    {tok::greaterequal, Op::GreaterEqual},
      {tok::equalequal, Op::Equal},   {tok::exclaimequal, Op::NotEqual},
      {tok::ampamp, Op::And},         {tok::pipepipe, Op::Or}};
  const auto *Found = llvm::find_if(Table, [&](const auto &Row) { return Row.first == Token; });
  return Found == std::end(Table) ? Op::None : Found->second;
}

/// The result of a `constexpr` function on integer constants.
std::optional<ir::Wide> evaluate(const FunctionDecl &Callee, const ir::Nodes &Operands,
                                 SourceLocation Where) {
  ASTContext &Context = Callee.getASTContext();
  if (!Callee.isConstexpr() || Operands.size() != Callee.getNumParams() ||
      !Callee.getReturnType()->isIntegerType())
    return std::nullopt;
  std::vector<Expr *> Arguments;
  for (const auto &[Operand, Parameter] : llvm::zip(Operands, Callee.parameters())) {
    const std::optional<ir::Wide> Value = ir::constantValue(Operand);
    const QualType Ty = Parameter->getType().getUnqualifiedType();
    if (!Value || !Ty->isIntegerType())
      return std::nullopt;
    const llvm::APInt Bits(64, static_cast<std::uint64_t>(*Value));
    Arguments.push_back(
        IntegerLiteral::Create(Context, Bits.sextOrTrunc(Context.getIntWidth(Ty)), Ty, Where));
  }
  Expr *Name = DeclRefExpr::Create(Context, {}, {}, const_cast<FunctionDecl *>(&Callee), false,
                                   Where, Callee.getType(), VK_LValue);
  Name = ImplicitCastExpr::Create(Context, Context.getPointerType(Callee.getType()),
                                  CK_FunctionToPointerDecay, Name, nullptr, VK_PRValue, {});
  Expr::EvalResult Result;
  if (!CallExpr::Create(Context, Name, Arguments, Callee.getReturnType(), VK_PRValue, Where, {})
           ->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return toWide(Result.Val.getInt());
}

class Parser : public NameReader {
public:
  using NameReader::NameReader;

  NodeRef parse() {
    const Operand Whole = conditional();
    if (peek().Kind != tok::eof)
      unexpected();
    if (Whole.IsLvalue && !Whole.Node->Ty->isScalar())
      return Whole.Node;
    const NodeRef Value = valueOf(Whole);
    const bool OneWord = wordsOf(Text).size() == 1 && wordsOf(Text).front() == Text;
    return Value->is(Kind::Literal) && !Value->Synthetic && Words.size() == 2
               ? Value
               : spelledAs(Value, OneWord ? Text.str() : "(" + Text.str() + ")");
  }

private:
  ir::Wide constantArgument() override {
    const std::optional<ir::Wide> Value = ir::constantValue(valueOf(binary(prec::Additive)));
    if (!Value)
      fail("a template's argument must be a constant");
    return *Value;
  }

  /// A constant keeps the user's words.
  static NodeRef spelledAs(const NodeRef &Value, std::string Spelled) {
    const std::optional<ir::Wide> Constant = ir::constantValue(Value);
    if (!Constant)
      return Value;
    return ir::make({.Is = Kind::Literal,
                     .Ty = Value->Ty,
                     .Text = std::move(Spelled),
                     .Value = Constant,
                     .Var = Value->Var});
  }

  Operand literal(ir::Wide Value, QualType Ty, std::string Spelled) {
    Ty = Ty.getUnqualifiedType();
    if (const auto *Enumeration = dyn_cast_or_null<EnumDecl>(Ty->getAsTagDecl()))
      Ty =
          Enumeration->isScoped() ? Enumeration->getIntegerType() : Enumeration->getPromotionType();
    return {ir::make(
        {.Is = Kind::Literal, .Ty = Lift.type(Ty), .Text = std::move(Spelled), .Value = Value})};
  }

  Operand lvalue(NodeRef Node, QualType Ty) {
    if (Ty->isDependentType())
      dependsOnTemplate();
    return {std::move(Node), Ty.getNonReferenceType(), true};
  }

  NodeRef valueOf(const Operand &One) {
    if (One.Constant && One.Constant->isInt())
      return literal(toWide(One.Constant->getInt()), One.Ty,
                     ir::toString(toWide(One.Constant->getInt())))
          .Node;
    const auto *Var = One.Node->is(Kind::Name)
                          ? dyn_cast_or_null<VarDecl>(Lift.declarationOf(One.Node->Var))
                          : nullptr;
    if (const NodeRef Constant = Var ? Lift.constantVariable(*Var, One.Node->Var->Name) : nullptr)
      return Var->getType()->isEnumeralType()
                 ? literal(*Constant->Value, Var->getType(), Constant->Text).Node
                 : Constant;
    if (Var && Var->getType().isConstQualified() && Var->getAnyInitializer() &&
        Var->getAnyInitializer()->isValueDependent())
      dependsOnTemplate();
    NodeRef Value = One.IsLvalue ? ir::load(One.Node) : One.Node;
    if (!Value->Ty->isScalar())
      fail("a number or a pointer is needed");
    return Value;
  }

  Operand conditional() {
    Operand Condition = binary(prec::LogicalOr);
    if (!take(tok::question))
      return Condition;
    const NodeRef Then = valueOf(conditional());
    expect(tok::colon);
    return {ir::conditional(valueOf(Condition), Then, valueOf(conditional()))};
  }

  Operand binary(int AtLeast) {
    Operand Left = unary();
    while (true) {
      const Op Operator = binaryOperator(peek().Kind);
      const int Level = getBinOpPrecedence(peek().Kind, true, true);
      if (Operator == Op::None || Level < AtLeast)
        return Left;
      ++Next;
      Left = {ir::binary(Operator, valueOf(Left), valueOf(binary(Level + 1)))};
    }
  }

  Operand unary() {
    const std::size_t First = Next;
    Operand Result = prefixed();
    if (!Words[First].Macro.empty() && Words[First].MacroLength == Next - First &&
        ir::constantValue(Result.Node))
      Result.Node = spelledAs(Result.Node, Words[First].Macro);
    return Result;
  }

  Operand prefixed() {
    constexpr std::pair<tok::TokenKind, Op> Signs[] = {{tok::minus, Op::Negate},
                                                       {tok::plus, Op::Plus},
                                                       {tok::exclaim, Op::Not},
                                                       {tok::tilde, Op::Complement}};
    for (const auto &[Token, Operator] : Signs)
      if (take(Token))
        return {ir::unary(Operator, valueOf(unary()))};
    if (take(tok::star)) {
      const Operand Pointer = unary();
      return lvalue(ir::unary(Op::Dereference, valueOf(Pointer)), elementOf(Pointer));
    }
    if (take("sizeof"))
      return size();
    if (const QualType Ty = parenthesizedType(); !Ty.isNull())
      return converted(Ty, unary());
    return postfixed(primary());
  }

  Operand converted(QualType Ty, const Operand &From) {
    if (!Lift.type(Ty)->isScalar())
      fail("only a cast to a number or a pointer is possible");
    return {ir::cast(Lift.type(Ty), valueOf(From)), Ty};
  }

  QualType elementOf(const Operand &Base) const {
    if (!Base.Ty.isNull() && (Base.Ty->isPointerType() || Base.Ty->isArrayType()))
      return Base.Ty->isArrayType() ? Context.getAsArrayType(Base.Ty)->getElementType()
                                    : Base.Ty->getPointeeType();
    if (Base.Ty.isNull() || !containerStorage(Base.Ty))
      fail("a pointer or an array is needed");
    return cast<ClassTemplateSpecializationDecl>(Base.Ty->getAsCXXRecordDecl())
        ->getTemplateArgs()[0]
        .getAsType();
  }

  Operand size() {
    const QualType Named = parenthesizedType();
    const std::uint64_t Bytes = (Named.isNull() ? unary().Node->Ty : Lift.type(Named))->Size;
    if (Bytes == 0)
      fail("the size is not a constant");
    return {ir::literal(Bytes, Lift.type(Context.getSizeType()))};
  }

  Operand number() {
    const std::string &Digits = Words[Next++].Text;
    DiagnosticsEngine &Diagnostics = PP.getDiagnostics();
    const bool Suppressed = Diagnostics.getSuppressAllDiagnostics();
    Diagnostics.setSuppressAllDiagnostics(true);
    NumericLiteralParser Number(Digits, Loop.getBeginLoc(), PP.getSourceManager(), PP.getLangOpts(),
                                PP.getTargetInfo(), Diagnostics);
    Diagnostics.setSuppressAllDiagnostics(Suppressed);
    llvm::APInt Value(64, 0);
    if (Number.hadError || Number.hasUDSuffix() ||
        (!Number.isFloatingLiteral() && Number.GetIntegerValue(Value)))
      fail("'" + Digits + "' is not a number");
    if (Number.isFloatingLiteral())
      return {ir::make({.Is = Kind::Literal,
                        .Ty = Lift.type(Number.isFloat ? Context.FloatTy : Context.DoubleTy),
                        .Text = Digits})};
    const std::array<QualType, 3> Ranks = {Context.IntTy, Context.LongTy, Context.LongLongTy};
    const bool MayBeUnsigned = Number.isUnsigned || Number.getRadix() != 10;
    for (const QualType Ty : ArrayRef(Ranks).drop_front(Number.isLongLong ? 2 : Number.isLong)) {
      if (!Number.isUnsigned && Value.getActiveBits() < Context.getTypeSize(Ty))
        return literal(Value.getZExtValue(), Ty, Digits);
      if (MayBeUnsigned && Value.getActiveBits() <= Context.getTypeSize(Ty))
        return literal(Value.getZExtValue(), Context.getCorrespondingUnsignedType(Ty), Digits);
    }
    return literal(Value.getZExtValue(), Context.UnsignedLongLongTy, Digits);
  }

  Operand parenthesized() {
    expect(tok::l_paren);
    Operand Inner = conditional();
    expect(tok::r_paren);
    return Inner;
  }

  Operand self() {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Lift.Around.function());
    if (!Method || !Method->isImplicitObjectMemberFunction())
      fail("there is no object here");
    return {Lift.thisPointer(Method->getThisType()), Method->getThisType()};
  }

  Operand primary() {
    if (peek().Kind == tok::numeric_constant)
      return number();
    if (peek().Kind == tok::l_paren)
      return parenthesized();
    if (const std::string Word = peek().Text; take("true") || take("false"))
      return literal(static_cast<int>(Word == "true"), Context.BoolTy, Word);
    if (take("nullptr") || take("__null"))
      return {ir::literal(0)};
    if (take("this"))
      return self();
    if (take("static_cast")) {
      expect(tok::less);
      const QualType Ty = type();
      expect(Ty.isNull() ? tok::unknown : tok::greater);
      return converted(Ty, parenthesized());
    }
    if (const QualType Ty = type(); !Ty.isNull())
      return converted(Ty, parenthesized());
    if (peek().Kind != tok::raw_identifier && peek().Kind != tok::coloncolon)
      unexpected();
    std::string Spelled;
    const NamedDecl *Named = qualifiedName(Spelled);
    return named(Named, Spelled);
  }

  Operand named(const NamedDecl *Named, const std::string &Spelled) {
    if (!Named)
      fail("'" + Spelled + "' is not declared before the loop");
    if (const auto *Constant = dyn_cast<EnumConstantDecl>(Named)) {
      if (Constant->getDeclContext()->isDependentContext())
        dependsOnTemplate();
      return literal(toWide(Constant->getInitVal()), Constant->getType(), Spelled);
    }
    if (isa<NonTypeTemplateParmDecl>(Named)) {
      const TemplateArgument Argument = argumentOf(Named);
      if (Argument.getKind() != TemplateArgument::Integral)
        fail("'" + Spelled + "' is not an integer");
      return literal(toWide(Argument.getAsIntegral()), Argument.getIntegralType(), Spelled);
    }
    if (isa<VarDecl, BindingDecl>(Named)) {
      const auto &Var = *cast<ValueDecl>(Named);
      Operand Whole = lvalue(ir::name(Lift.variable(Var, Spelled)), Var.getType());
      if (const auto *Object = dyn_cast<VarDecl>(&Var); Object && Object->isConstexpr()) {
        instantiateInitializer(*Object, PP);
        if (Object->hasInit() && !Object->getInit()->isValueDependent() &&
            !Whole.Ty->isScalarType())
          Whole.Constant = Object->evaluateValue();
      }
      return Whole;
    }
    const auto *Method = dyn_cast<CXXMethodDecl>(Named);
    if (isa<FieldDecl>(Named) || (Method && Method->isInstance()))
      return select(self(), true, Named->getName().str());
    if (!Named->getAsFunction())
      fail("'" + Spelled + "' is not a value");
    return call(lookupIn(Named->getDeclContext()->getRedeclContext(), Named->getName()), Spelled,
                {}, false);
  }

  Operand select(const Operand &Base, bool Arrow, const std::string &Name) {
    const QualType Ty = Arrow ? elementOf(Base) : Base.Ty;
    const RecordDecl *Record = Ty.isNull() ? nullptr : Ty->getAsRecordDecl();
    const auto Members = Record && Record->getDefinition() ? lookupIn(Record->getDefinition(), Name)
                                                           : std::vector<const NamedDecl *>();
    if (Members.empty())
      fail("there is no member '" + Name + "'");
    const NodeRef Object = Arrow && Base.IsLvalue ? ir::load(Base.Node) : Base.Node;
    if (Members.front()->getAsFunction())
      return call(Members, Name, {Object}, Arrow);
    const auto *Indirect = dyn_cast<IndirectFieldDecl>(Members.front());
    const auto *Field = Indirect ? Indirect->getAnonField() : dyn_cast<FieldDecl>(Members.front());
    if (!Field)
      return named(Members.front(), Members.front()->getQualifiedNameAsString());
    Operand Part =
        lvalue(ir::make(Lift.member(Object, *Field, Arrow, Field->getType())), Field->getType());
    if (Base.Constant && Base.Constant->isStruct() && !Field->isMutable() &&
        Field->getParent() == Record->getDefinition())
      Part.Constant = &Base.Constant->getStructField(Field->getFieldIndex());
    return Part;
  }

  Operand call(ArrayRef<const NamedDecl *> Overloads, const std::string &Name, ir::Nodes Operands,
               bool Arrow) {
    std::vector<Operand> Arguments;
    for (expect(tok::l_paren); !take(tok::r_paren); Arguments.push_back(conditional()))
      if (!Arguments.empty())
        expect(tok::comma);
    if (!Overloads.empty() && isLibraryName(Overloads.front(), {"min", "max"}) &&
        Operands.empty() && Arguments.size() == 2) {
      const NodeRef A = valueOf(Arguments[0]);
      const NodeRef B = valueOf(Arguments[1]);
      const bool Least = Overloads.front()->getName() == "min";
      return {ir::conditional(ir::binary(Op::Less, Least ? B : A, Least ? A : B), B, A)};
    }
    const FunctionDecl *Callee = nullptr;
    for (const NamedDecl *One : Overloads) {
      const auto *Function = dyn_cast<FunctionDecl>(One);
      if (!Function || Function->getNumParams() != Arguments.size())
        continue;
      if (Callee && !Arguments.empty() &&
          Callee->getCanonicalDecl() != Function->getCanonicalDecl())
        fail("'" + Name + "' is overloaded; put its result in a variable");
      const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      Callee = !Callee || (Method && Method->isConst()) ? Function : Callee;
    }
    if (!Callee)
      fail("no '" + Name + "' that is not a template takes these arguments");
    if (Callee->isDependentContext())
      dependsOnTemplate();
    for (const auto &[Argument, Parameter] : llvm::zip(Arguments, Callee->parameters())) {
      const ir::TypeRef Ty = Lift.type(Parameter->getType());
      Operands.push_back(Ty->isScalar() ? ir::convert(Ty, valueOf(Argument)) : Argument.Node);
    }
    if (const std::optional<ir::Wide> Value = evaluate(*Callee, Operands, Loop.getBeginLoc()))
      return {ir::literal(*Value, Lift.type(Callee->getReturnType()))};
    const NodeRef Result = ir::make(Lift.call(*Callee, Name, Operands, Arrow, false, true));
    const NodeRef Meaning = ir::inlined(Result);
    if (Meaning && ir::constantValue(Meaning))
      return {ir::literal(*ir::constantValue(Meaning), Result->Ty)};
    if (Result->Callee && !Meaning &&
        (Result->Callee->Does.WritesMemory || Result->Callee->Does.Observable))
      fail("the call of '" + Name + "' may have side effects; put its result in a variable");
    const QualType Ty = Callee->getReturnType();
    return {Result, Ty.getNonReferenceType(), Ty->isReferenceType()};
  }

  Operand postfixed(Operand Base) {
    while (true) {
      const bool Arrow = peek().Kind == tok::arrow;
      if (take(tok::l_square)) {
        const QualType Element = elementOf(Base);
        const NodeRef Elements = Base.Ty->isPointerType() ? valueOf(Base) : Base.Node;
        const NodeRef Index = valueOf(conditional());
        const APValue *Array = Base.Constant && Base.Constant->isArray() ? Base.Constant : nullptr;
        Base = lvalue(ir::subscript(Elements, Index), Element);
        if (const ir::Wide At = ir::constantValue(Index).value_or(-1);
            Array && At >= 0 && At < Array->getArrayInitializedElts())
          Base.Constant = &Array->getArrayInitializedElt(static_cast<unsigned>(At));
        expect(tok::r_square);
      } else if (take(tok::period) || take(tok::arrow)) {
        const std::string Name = peek().Text;
        expect(tok::raw_identifier);
        Base = select(Base, Arrow, Name);
      } else {
        return Base;
      }
    }
  }
};

} // namespace

NodeRef resolve(StringRef Expression, const Stmt &Loop, Lifter &Lift) {
  try {
    return Parser(Expression, Loop, Lift).parse();
  } catch (ir::Refusal &Why) {
    // The builders refuse operands of the wrong types.
    if (Why.Why == ir::Reason::Internal)
      Why.Why = ir::Reason::Malformed;
    throw;
  }
}

} // namespace loopwright::frontend
