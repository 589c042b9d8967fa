#include "frontend/Types.h"

#include "ir/TypeText.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace loopwright::frontend {

using namespace clang;
using ir::TypeKind;

namespace {

constexpr std::size_t MaxFields = 16;

TypeKind kindOf(QualType Ty, const ASTContext &Context) {
  if (Ty->isPointerType())
    return TypeKind::Pointer;
  if (Ty->isArrayType())
    return TypeKind::Array;
  if (Ty->isDependentType())
    return TypeKind::Other;
  if (Ty->isVoidType())
    return TypeKind::Void;
  if (Ty->isBooleanType())
    return TypeKind::Bool;
  if (Ty->isBuiltinType() && Ty->isIntegerType() && Context.getTypeSize(Ty) <= 64)
    return TypeKind::Integer;
  // Narrower types are computed in a precision that differs between compilers.
  if (Ty->isRealFloatingType() && Context.getTypeSize(Ty) >= 32)
    return TypeKind::Floating;
  if (containerStorage(Ty))
    return TypeKind::Container;
  return Ty->isRecordType() ? TypeKind::Record : TypeKind::Other;
}

bool aliasesAll(QualType Ty) {
  if (Ty->isCharType() || Ty->isStdByteType() || Ty->isDependentType())
    return !Ty->isPointerType();
  if (const TagDecl *Tag = Ty->getAsTagDecl(); Tag && Tag->hasAttr<MayAliasAttr>())
    return true;
  for (const auto *Alias = Ty->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (Alias->getDecl()->hasAttr<MayAliasAttr>())
      return true;
  return false;
}

} // namespace

Types::Types(Unit &Shared, const Surroundings &Around, const Stmt &Loop)
    : Context(Shared.Context), Around(Around), Loop(Loop), Policy(Context.getLangOpts()) {
  Policy.SuppressUnwrittenScope = true;
  Policy.SplitTemplateClosers = !Context.getLangOpts().CPlusPlus11;
  Policy.Restrict = false;
}

Types::Name Types::print(QualType Ty) const {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  Ty.print(Stream, Policy, "@");
  const auto [Prefix, Suffix] = StringRef(Text).rsplit('@');
  return {Prefix.rtrim().str(), Suffix.str()};
}

bool Types::canName(const NamedDecl &D) const {
  const auto *Tag = dyn_cast<TagDecl>(&D);
  if (Tag && Tag->getTypedefNameForAnonDecl())
    return canName(*Tag->getTypedefNameForAnonDecl());
  if (Around.finds(&D, &Loop) && !isa<ClassTemplateSpecializationDecl>(D))
    return true;
  if (!D.getIdentifier() || D.getParentFunctionOrMethod() ||
      (D.getAccess() != AS_public && D.getAccess() != AS_none))
    return false;
  const NamedDecl *First = &D;
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&D)) {
    First = Instance->getSpecializedTemplate();
    for (const TemplateArgument &Argument : Instance->getTemplateArgs().asArray())
      if (Argument.getKind() != TemplateArgument::Integral &&
          (Argument.getKind() != TemplateArgument::Type || !canName(Argument.getAsType())))
        return false;
  }
  const SourceLocation Declared = First->getCanonicalDecl()->getLocation();
  if (Declared.isInvalid() ||
      !Context.getSourceManager().isBeforeInTranslationUnit(Declared, Loop.getBeginLoc()))
    return false;
  if (const auto *Outer = dyn_cast<CXXRecordDecl>(D.getDeclContext()))
    return canName(*Outer);
  // In C++ a variable may hide the name of a class.
  const NamedDecl *Found = Around.lookup(D.getName(), &Loop);
  return !Context.getLangOpts().CPlusPlus || !D.getDeclContext()->isTranslationUnit() ||
         isa_and_nonnull<TypeDecl, TemplateDecl>(Found);
}

bool Types::canName(QualType Ty) const {
  Ty = Ty.getCanonicalType();
  if (Ty->isVariablyModifiedType())
    return false;
  if (Ty->isPointerType() || Ty->isReferenceType())
    return canName(Ty->getPointeeType());
  if (const ArrayType *Array = Ty->getAsArrayTypeUnsafe())
    return canName(Array->getElementType());
  if (const auto *Function = Ty->getAs<FunctionProtoType>())
    return canName(Function->getReturnType()) &&
           llvm::all_of(Function->param_types(), [&](QualType One) { return canName(One); });
  if (const TagDecl *Tag = Ty->getAsTagDecl())
    return canName(*Tag);
  return (Ty->isBuiltinType() && !Ty->isPlaceholderType() && !Ty->isDependentType() &&
          !Ty->isNullPtrType()) ||
         Ty->isAnyComplexType();
}

std::string Types::spellAlias(const TypedefNameDecl &Alias, QualType Ty) const {
  if (Alias.getUnderlyingType().getCanonicalType().hasQualifiers() ||
      Alias.getName().starts_with("__"))
    return Ty->isVectorType() && Around.finds(&Alias, &Loop) ? Alias.getName().str() : "";
  if (Around.finds(&Alias, &Loop))
    return Alias.getName().str();
  if (Ty->isDependentType() || !canName(Alias))
    return "";
  const auto *Class = dyn_cast<CXXRecordDecl>(Alias.getDeclContext());
  if (Class && !Ty->isRecordType())
    return "";
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  Alias.printQualifiedName(Stream, Policy);
  return Alias.getDeclContext()->getRedeclContext()->isTranslationUnit() ? "" : Text;
}

Types::Name Types::spellQualified(QualType Ty) const {
  Name Spelled = spell(Ty);
  if (!Spelled.Prefix.empty() && !Ty->isArrayType())
    Spelled.Prefix = ir::qualifiedPrefix({.Kind = kindOf(Ty, Context),
                                          .Prefix = Spelled.Prefix,
                                          .Suffix = Spelled.Suffix,
                                          .Const = Ty.isConstQualified(),
                                          .Volatile = Ty.isVolatileQualified()});
  return Spelled;
}

Types::Name Types::spell(QualType Ty) const {
  if (Ty->isVariablyModifiedType() || Ty->isUndeducedType())
    return {};
  for (const auto *Alias = Ty->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (std::string Text = spellAlias(*Alias->getDecl(), Ty); !Text.empty())
      return {std::move(Text)};
  if (const auto *Parameter = Ty->getAs<TemplateTypeParmType>())
    return {Parameter->getDecl() && Around.finds(Parameter->getDecl(), &Loop)
                ? Parameter->getDecl()->getName().str()
                : ""};
  if (Ty->isPointerType() && !Ty->getPointeeType()->isFunctionType()) {
    const Name Element = spellQualified(Ty->getPointeeType());
    if (Element.Prefix.empty())
      return {};
    if (StringRef(Element.Suffix).starts_with("["))
      return {ir::joinDeclarator(Element.Prefix, "(*"), ")" + Element.Suffix};
    return {ir::joinDeclarator(Element.Prefix, "*"), Element.Suffix};
  }
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Ty)) {
    const Name Element = spellQualified(Array->getElementType());
    return {Element.Prefix,
            "[" + std::to_string(Array->getSize().getZExtValue()) + "]" + Element.Suffix};
  }
  // A vector's attribute, or the right to alias, would be lost with its typedef.
  if (Ty->isDependentType() || !canName(Ty) || aliasesAll(Ty) != aliasesAll(Ty.getCanonicalType()))
    return {};
  return print(Ty.getCanonicalType().getUnqualifiedType());
}

std::string Types::nameOf(QualType Ty) const {
  return canName(Ty) ? Ty.getCanonicalType().getAsString(Policy) : "";
}

void Types::addParts(QualType Ty, ir::Type &Into) {
  if (Into.is(TypeKind::Pointer)) {
    Into.Element = lift(Ty->getPointeeType());
  } else if (const ArrayType *Array = Context.getAsArrayType(Ty)) {
    Into.Element = lift(Array->getElementType());
    Into.AliasesAll = Into.Element->AliasesAll;
    if (const auto *Constant = dyn_cast<ConstantArrayType>(Array))
      Into.Count = Constant->getSize().getZExtValue();
  } else if (Into.is(TypeKind::Container)) {
    const TemplateArgumentList &Arguments =
        cast<ClassTemplateSpecializationDecl>(Ty->getAsCXXRecordDecl())->getTemplateArgs();
    Into.Storage = *containerStorage(Ty);
    Into.Element = lift(Arguments[0].getAsType());
    if (Into.Storage == ir::Elements::Inline)
      Into.Count = Arguments[1].getAsIntegral().getExtValue();
  } else if (Into.is(TypeKind::Record) && Into.Trivial && !Into.Union && Into.Size > 0) {
    const RecordDecl *Record = Ty->getAsRecordDecl()->getDefinition();
    const auto *Class = dyn_cast<CXXRecordDecl>(Record);
    const auto IsPlain = [&](const FieldDecl *Member) {
      return Member->getIdentifier() && !Member->isBitField() &&
             (!Class || Member->getAccess() == AS_public) && Member->getType()->isBuiltinType() &&
             !Member->getType().isVolatileQualified() && lift(Member->getType())->isArithmetic();
    };
    if ((!Class || Class->getNumBases() == 0) && llvm::all_of(Record->fields(), IsPlain) &&
        llvm::hasNItemsOrLess(Record->fields(), MaxFields))
      for (const FieldDecl *Member : Record->fields())
        Into.Fields.push_back({Member->getName().str(), lift(Member->getType())});
  }
}

ir::TypeRef Types::lift(QualType Ty) {
  Ty = Ty.isNull() ? Context.DependentTy : Ty.getNonReferenceType();
  if (ir::TypeRef Found = Known.lookup(Ty))
    return Found;
  Name Spelled = spell(Ty);
  Qualifiers Dropped;
  const QualType Canonical = Context.getUnqualifiedArrayType(Ty.getCanonicalType(), Dropped);
  ir::Type Lifted{.Kind = kindOf(Ty, Context),
                  .Prefix = std::move(Spelled.Prefix),
                  .Suffix = std::move(Spelled.Suffix),
                  .Canonical = Ty->isBooleanType() ? "bool" : Canonical.getAsString(Policy)};
  // Local classes of one name are distinct types.
  if (const TagDecl *Tag = Ty->getAsTagDecl(); Tag && Tag->getParentFunctionOrMethod())
    Lifted.Canonical +=
        " of line " + std::to_string(Context.getSourceManager().getExpansionLineNumber(
                          Tag->getCanonicalDecl()->getLocation()));
  const bool Complete = !Ty->isDependentType() && !Ty->isPlaceholderType() &&
                        !Ty->isUndeducedType() && !Ty->isIncompleteType() && Ty->isObjectType();
  if (Lifted.is(TypeKind::Pointer))
    Lifted.Size = Context.getTypeSizeInChars(Context.VoidPtrTy).getQuantity();
  else if (Complete && Ty->isConstantSizeType())
    Lifted.Size = Context.getTypeSizeInChars(Ty).getQuantity();
  Lifted.Signed = Lifted.is(TypeKind::Floating) || Ty->isSignedIntegerOrEnumerationType();
  Lifted.Wraps =
      Lifted.isIntegral() && (!Lifted.Signed || Context.getLangOpts().isSignedOverflowDefined());
  Lifted.Const = Dropped.hasConst();
  const RecordDecl *Record = Complete ? Ty->getAsRecordDecl() : nullptr;
  Lifted.Volatile =
      Dropped.hasVolatile() || Ty->isAtomicType() || (Record && Record->hasVolatileMember());
  Lifted.AliasesAll = aliasesAll(Ty);
  Lifted.Union = Ty->isUnionType();
  Lifted.Trivial = Lifted.isScalar() || Lifted.is(TypeKind::Void) ||
                   (Complete && Ty.isTriviallyCopyableType(Context));
  addParts(Ty, Lifted);
  return Known[Ty] = std::make_shared<const ir::Type>(std::move(Lifted));
}

} // namespace loopwright::frontend
