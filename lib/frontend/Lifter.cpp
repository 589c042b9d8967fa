// Variables, constants and members: the leaves that all parts of the lifter share.
#include "frontend/Lifter.h"

#include "ir/Build.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;

namespace {

/// A public `const` function without parameters whose body is `return Field;`.
std::string getterOf(const FieldDecl &Field) {
  const auto *Class = dyn_cast<CXXRecordDecl>(Field.getParent());
  const ASTContext &Context = Field.getASTContext();
  for (const CXXMethodDecl *Method : Class->methods()) {
    if (!Method->getIdentifier() || Method->getAccess() != AS_public || !Method->isConst() ||
        Method->isVirtual() || Method->getNumParams() != 0 || Method->isDeprecated() ||
        !Context.hasSameUnqualifiedType(Method->getReturnType(), Field.getType()))
      continue;
    // A template's member has no body until it is used.
    const FunctionDecl *Pattern = Method->getTemplateInstantiationPattern();
    const auto *Body = dyn_cast_or_null<CompoundStmt>((Pattern ? Pattern : Method)->getBody());
    const auto *Return =
        Body && Body->size() == 1 ? dyn_cast<ReturnStmt>(Body->body_front()) : nullptr;
    const auto *Member = Return && Return->getRetValue()
                             ? dyn_cast<MemberExpr>(Return->getRetValue()->IgnoreParenImpCasts())
                             : nullptr;
    if (Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()) &&
        Member->getMemberDecl()->getLocation() == Field.getLocation())
      return Method->getName().str();
  }
  return "";
}

bool lacksValue(const VarDecl &Local) {
  const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Local.getInit());
  if (Construct)
    return Construct->getNumArgs() == 0 && Construct->getConstructor()->isTrivial();
  return !Local.hasInit() && !Local.isExceptionVariable();
}

} // namespace

ir::Wide toWide(const llvm::APSInt &Value) {
  return Value.isSigned() ? ir::Wide(Value.getSExtValue()) : ir::Wide(Value.getZExtValue());
}

Lifter::Nesting::Nesting(Lifter &Owner) : Owner(Owner) {
  if (Owner.Depth == MaxNesting)
    throw ir::Refusal{ir::Reason::Limit,
                      "the loop's statements and expressions nest more than " +
                          std::to_string(MaxNesting) + " levels deep",
                      Owner.Shared.Text.place(Owner.Root.getBeginLoc())};
  ++Owner.Depth;
}

bool Lifter::Frame::owns(const ir::VariableRef &Var) const {
  return llvm::is_contained(llvm::make_second_range(Variables), Var);
}

Lifter::Lifter(Unit &Shared, const Surroundings &Around, const Stmt &Root)
    : Shared(Shared), Around(Around), Context(Shared.Context), Root(Root),
      Names(Shared, Around, Root) {}

NodeRef Lifter::at(ir::Node Made, SourceRange Tokens, SourceLocation Name) {
  NodeRef N = ir::make(std::move(Made));
  if (Written)
    From[N.get()] = {N, Tokens, Name};
  return N;
}

ir::VariableRef Lifter::variable(const ValueDecl &Named, std::string Spelled) {
  const auto *Var = dyn_cast<VarDecl>(&Named);
  const bool Global = Var && Var->hasGlobalStorage();
  const FunctionDecl *Owner = ownerOf(&Named);
  const bool OfCallee = InCallee && !Global && Owner &&
                        Owner->getCanonicalDecl() == InCallee->Function->getCanonicalDecl();
  ir::VariableRef &Known = (OfCallee ? InCallee->Variables : Variables)[Named.getCanonicalDecl()];
  if (Known)
    return Known;

  if (Spelled.empty() && (Owner || Around.finds(&Named, &Root)))
    Spelled = Named.getNameAsString();
  if (Spelled.empty()) {
    llvm::raw_string_ostream Stream(Spelled);
    Named.getNameForDiagnostic(Stream, Names.policy(), true);
  }
  const QualType Ty = Named.getType();
  const bool Parameter = isa<ParmVarDecl>(Named);
  const bool AsValue = OfCallee && Parameter && InCallee->TakesValues && isConstScalarReference(Ty);
  // A binding is a part of a hidden object, and a symbol's other names are the same storage.
  const bool Reference = (Ty->isReferenceType() && !AsValue) || !Var || Var->hasAttr<AliasAttr>() ||
                         Var->hasAttr<AsmLabelAttr>();
  const bool Escapes = Global || Reference || (!OfCallee && Around.escapes(&Named));
  ir::Variable Made{.Name = std::move(Spelled),
                    .Ty = type(Ty),
                    .Reference = Reference,
                    // A lambda may run after the function whose promise that is has returned.
                    .Restrict =
                        Ty.isRestrictQualified() &&
                        !(Owner && Owner != Around.functionAt(&Root) && !Inside.contains(&Named)),
                    .Global = Global,
                    .Escapes = Escapes,
                    .MayBeUninitialized = Var && !Global && !Parameter && lacksValue(*Var)};
  Made.Argument = Parameter && !OfCallee && !Escapes && !Around.changes(&Named) &&
                  !Around.isUsedUnseen(Made.Name);
  Known = std::make_shared<const ir::Variable>(std::move(Made));
  if (!OfCallee)
    Declarations[Known.get()] = &Named;
  return Known;
}

const ValueDecl *Lifter::declarationOf(const ir::VariableRef &Var) const {
  return Declarations.lookup(Var.get());
}

NodeRef Lifter::thisPointer(QualType Ty) {
  const bool Shares = !InCallee || (isLambdaCallOperator(InCallee->Function) &&
                                    outsideLambdas(InCallee->Function) == &Around.function());
  ir::VariableRef &Known = Shares ? This : InCallee->This;
  if (!Known)
    Known = std::make_shared<const ir::Variable>(
        ir::Variable{.Name = "this", .Ty = type(Ty.withConst()), .Argument = true});
  return ir::read(Known);
}

NodeRef Lifter::constantVariable(const VarDecl &Var, std::string Text) {
  const QualType Ty = Var.getType();
  const VarDecl *Definition = nullptr;
  const Expr *Initializer = Var.getAnyInitializer(Definition);
  if (!Ty.isConstQualified() || Ty.isVolatileQualified() || !Ty->isIntegralOrEnumerationType() ||
      Ty->isDependentType() || Context.getTypeSize(Ty) > 64 || isa<ParmVarDecl>(Var) ||
      Var.isWeak() || !Initializer || Initializer->isValueDependent() || Inside.contains(&Var))
    return nullptr;
  const APValue *Value = Definition->evaluateValue();
  if (!Value || !Value->isInt())
    return nullptr;
  return ir::make({.Is = Kind::Literal,
                   .Ty = type(Ty.getUnqualifiedType()),
                   .Text = std::move(Text),
                   .Value = toWide(Value->getInt()),
                   .Var = Written ? variable(Var) : nullptr,
                   .Inaccessible = !Written});
}

ir::Node Lifter::member(NodeRef Base, const FieldDecl &Field, bool Arrow, QualType Ty) {
  const RecordDecl *Record = Field.getParent();
  ir::Node Made{.Is = Kind::Member,
                .Ty = type(Ty),
                .Children = {std::move(Base)},
                .Text = Field.getName().str(),
                .Arrow = Arrow};
  // A guard cannot take the address of a packed member either.
  Made.Irregular = Field.isBitField() || Field.getType()->isReferenceType() ||
                   Field.hasAttr<PackedAttr>() || Record->hasAttr<PackedAttr>() ||
                   Record->isUnion();
  while (Record->isAnonymousStructOrUnion() && isa<RecordDecl>(Record->getParent())) {
    Record = clang::cast<RecordDecl>(Record->getParent());
    Made.Irregular |= Record->isUnion();
  }
  if (!Written && isa<CXXRecordDecl>(Record) && Field.getAccess() != AS_public &&
      !Record->Encloses(&Around.function())) {
    Made.Inaccessible = true;
    Made.Getter = getterOf(Field);
  }
  return Made;
}

} // namespace loopwright::frontend
