// Describes types by how a driver can make and observe their values.
#include "frontend/SignatureParts.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>

namespace loopwright::frontend::signature {
namespace {
using namespace clang;
using Kind = Shape::Kind;

constexpr unsigned MaxNesting = 12;
/// An array of integers up to this length, in a struct, may hold dimensions.
constexpr std::uint64_t MaxRank = 4;

bool isStandard(const Decl &Declaration) { return Declaration.isInStdNamespace(); }

bool isAvailable(const CXXConstructorDecl &Constructor) {
  return !Constructor.isDeleted() && (!Constructor.isUserProvided() || Constructor.isDefined() ||
                                      (Constructor.getTemplateInstantiationPattern() != nullptr &&
                                       Constructor.getTemplateInstantiationPattern()->isDefined()));
}

/// The constructor with the most sizes and nothing else that it needs.
const CXXConstructorDecl *sizedConstructor(const CXXRecordDecl &Class, unsigned &Sizes) {
  const CXXConstructorDecl *Best = nullptr;
  for (const CXXConstructorDecl *Each : Class.ctors()) {
    unsigned Count = 0;
    while (Count < Each->getNumParams() && Each->getParamDecl(Count)->getType()->isIntegerType() &&
           !Each->getParamDecl(Count)->getType()->isEnumeralType())
      ++Count;
    const bool RestAreNumbers =
        llvm::all_of(Each->parameters().drop_front(Count), [](const ParmVarDecl *Parameter) {
          return Parameter->hasDefaultArg() || Parameter->getType()->isRealFloatingType();
        });
    const unsigned Given = std::max(Count, Each->getMinRequiredArguments());
    if (Count > 0 && RestAreNumbers && isAvailable(*Each) && Given > Sizes) {
      Best = Each;
      Sizes = Given;
    }
  }
  return Best;
}

bool hasDefaultConstructor(const CXXRecordDecl &Class) {
  for (const CXXConstructorDecl *Each : Class.ctors())
    if (Each->isDefaultConstructor())
      return isAvailable(*Each) || isStandard(Class);
  return Class.needsImplicitDefaultConstructor() && llvm::all_of(Class.fields(), [](auto *Field) {
           const CXXRecordDecl *Inner =
               Field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
           if (Field->hasInClassInitializer())
             return true;
           if (Field->getType()->isReferenceType() || Field->getType().isConstQualified())
             return false;
           return Inner == nullptr || !Inner->hasDefinition() || hasDefaultConstructor(*Inner);
         });
}

class Describer {
public:
  Describer(ASTContext &Context, const std::set<const Decl *> *Used)
      : Context(Context), Used(Used) {}

  Shape describe(QualType Type) {
    Shape Result;
    if (Depth < MaxNesting) {
      ++Depth;
      Result = classify(Type.getNonReferenceType());
      --Depth;
    }
    Result.Reference = Type->isReferenceType();
    Result.Constant = Type.getNonReferenceType().isConstant(Context);
    Result.Restrict = Type.isRestrictQualified();
    if (Result.Type.empty())
      Result.Type = spell(Type.getNonReferenceType().getUnqualifiedType(), Context);
    return Result;
  }

private:
  Shape classify(QualType Type) {
    if (Type->isVoidType())
      return {.Is = Kind::Nothing};
    if (Type->isIntegralOrEnumerationType() && !Type->isBitIntType())
      return integer(Type);
    if (Type->isRealFloatingType())
      return floating(Type);
    if (Type->isPointerType())
      return pointer(Type->getPointeeType());
    if (const auto *Array = Context.getAsConstantArrayType(Type))
      return array(Array->getElementType(), Array->getSize().getZExtValue());
    if (const auto *Lanes = Type->getAs<VectorType>())
      return packed(Lanes->getElementType(), Lanes->getNumElements());
    if (const auto *Complex = Type->getAs<ComplexType>())
      return packed(Complex->getElementType(), 2);
    if (const RecordDecl *Record = Type->getAsRecordDecl())
      return isStandard(*Record) ? standard(*Record) : record(*Record);
    return {};
  }

  Shape integer(QualType Type) {
    Shape Result{.Is = Type->isSignedIntegerOrEnumerationType() ? Kind::Signed : Kind::Unsigned,
                 .Bits = static_cast<unsigned>(Context.getTypeSize(Type)),
                 .Limit = Type->isBooleanType() ? 2U : 0U};
    if (const auto *Enumeration = dyn_cast_or_null<EnumDecl>(Type->getAsTagDecl()))
      for (const EnumConstantDecl *Each : Enumeration->enumerators())
        Result.Limit = std::max<std::uint64_t>(
            Result.Limit,
            Each->getInitVal().isNegative() ? 1 : Each->getInitVal().getLimitedValue(1 << 30) + 1);
    return Result;
  }

  Shape floating(QualType Type) {
    const auto Bits = static_cast<unsigned>(Context.getTypeSize(Type));
    // Half precision is made from its bits: the numbers from 0 to 2.
    if (Bits == 16)
      return {.Is = Kind::Unsigned, .Bits = Bits, .Limit = 0x4000};
    return {.Is = Type->isFloat128Type() ? Kind::Unknown : Kind::Floating, .Bits = Bits};
  }

  Shape array(QualType Element, std::uint64_t Count) {
    return {.Is = Kind::Array, .Parts = {describe(Element)}, .Count = Count};
  }

  Shape packed(QualType Element, unsigned Count) {
    Shape Lanes = array(Element, Count);
    Lanes.Access = "(*(" + Lanes.Parts[0].Type + " (*)[" + std::to_string(Count) + "])&@)";
    return {.Is = Kind::Record, .Parts = {Lanes}};
  }

  Shape callback(const FunctionProtoType &Function) {
    Shape Result{.Is = Kind::Callback};
    const auto Add = [&](QualType Type) {
      const QualType Value = Type.getNonReferenceType();
      Result.Parts.push_back(Value->isPointerType() ? Shape{.Is = Kind::Pointer} : describe(Value));
      Result.Parts.back().Type = spell(Type, Context);
      Result.Parts.back().Reference = Type->isReferenceType();
    };
    Add(Function.getReturnType());
    llvm::for_each(Function.param_types(), Add);
    const Shape &Returned = Result.Parts[0];
    if (Function.isVariadic() || Returned.Reference ||
        (Returned.Bits == 0 && Returned.Is != Kind::Nothing))
      return {};
    return Result;
  }

  Shape pointer(QualType Target) {
    if (const auto *Function = Target->getAs<FunctionProtoType>())
      return callback(*Function);
    if (!Context.getFILEType().isNull() &&
        Context.hasSameUnqualifiedType(Target, Context.getFILEType()))
      return {.Is = Kind::Stream, .Value = "stdout"};
    // Its rows have no size until the call, so it is a flat array.
    if (Target->isVariablyModifiedType())
      return {.Is = Kind::Pointer,
              .Type = "void *",
              .Parts = {describe(Context.getBaseElementType(Target))}};
    if (Target->isVoidType())
      return {.Is = Kind::Pointer, .Parts = {describe(Context.UnsignedCharTy)}};
    const RecordDecl *Record = Target->getAsRecordDecl();
    if (Record == nullptr || !llvm::is_contained(Open, Record->getDefinition()))
      return {.Is = Kind::Pointer, .Parts = {describe(Target)}};
    if (Node != nullptr)
      return {.Is = Node == Record->getDefinition() && !std::exchange(Linked, true)
                        ? Kind::Link
                        : Kind::Nothing};
    Node = Record->getDefinition();
    Linked = false;
    Shape Result{.Is = Kind::List, .Parts = {describe(Target)}};
    Node = nullptr;
    return Result;
  }

  Shape standard(const RecordDecl &Record) {
    const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Record);
    if (Instance == nullptr || Instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
      return {};
    const TemplateArgumentList &Arguments = Instance->getTemplateArgs();
    const QualType First = Arguments[0].getAsType();
    const auto IsOneOf = [&](std::initializer_list<llvm::StringRef> Names) {
      return llvm::is_contained(Names, Record.getName());
    };
    const auto Member = [&](QualType Type, const std::string &Name) {
      Shape Result = describe(Type);
      Result.Name = Name;
      Result.Access = "@." + Name;
      return Result;
    };
    const auto Pair = [&] {
      return Shape{.Is = Kind::Record,
                   .Parts = {Member(First, "first"), Member(Arguments[1].getAsType(), "second")}};
    };
    if (IsOneOf({"vector"}) && !First->isBooleanType())
      return {.Is = Kind::Vector, .Parts = {describe(First)}};
    if (IsOneOf({"span", "basic_string_view"})) {
      const bool Fixed = IsOneOf({"span"}) && !Arguments[1].getAsIntegral().isAllOnes();
      return {.Is = Kind::View,
              .Parts = {describe(First)},
              .Count = Fixed ? Arguments[1].getAsIntegral().getZExtValue() : 0};
    }
    if (IsOneOf({"unique_ptr"}))
      return {.Is = Kind::Owner, .Parts = {describe(Context.getBaseElementType(First))}};
    if (IsOneOf({"vector", "basic_string", "deque", "list", "set", "multiset", "unordered_set"}))
      return {.Is = Kind::Collection, .Parts = {describe(First)}};
    if (IsOneOf({"map", "multimap", "unordered_map"}))
      return {.Is = Kind::Collection, .Parts = {Pair()}};
    if (IsOneOf({"pair"}))
      return Pair();
    if (IsOneOf({"complex"}))
      return packed(First, 2);
    if (IsOneOf({"array"}))
      return array(First, Arguments[1].getAsIntegral().getZExtValue());
    if (IsOneOf({"function"}) && First->isFunctionProtoType()) {
      Shape Result = callback(*First->castAs<FunctionProtoType>());
      Result.Constructed = true;
      return Result;
    }
    if (IsOneOf({"basic_ostream"}))
      return {.Is = Kind::Stream, .Value = "&std::cout"};
    return {};
  }

  void addField(const FieldDecl &Field, std::vector<Shape> &Members) {
    const std::string Name = Field.getNameAsString();
    const bool IsUsed = Used == nullptr || Used->contains(&Field);
    const QualType Type = Field.getType();
    const QualType Element = Context.getBaseElementType(Type);
    const RecordDecl *Inner = Element->getAsRecordDecl();
    if (Name.empty() && Inner != nullptr)
      addMembers(*Inner, Members);
    if (Name.empty() || (!IsUsed && (Element->isPointerType() || Element->isReferenceType())))
      return;
    Shape Member = describe(Type);
    if (!IsUsed && (Member.Is == Kind::Unknown || (Inner != nullptr && isStandard(*Inner) &&
                                                   !Element.isTriviallyCopyableType(Context))))
      return;
    Member.Name = Name;
    Member.Access = "@." + Name;
    Member.Used = IsUsed;
    Member.BitField = Field.isBitField();
    if (Member.Reference) {
      const std::uint64_t Offset = Context.getFieldOffset(&Field) / Context.getCharWidth();
      Member.Access = "(*(void **)((char *)&@ + " + std::to_string(Offset) + "))";
    }
    if (!IsUsed || Member.Is != Kind::Array || Member.Count > MaxRank ||
        !Element->isIntegerType() || Member.Parts[0].Bits < 16) {
      Members.push_back(Member);
      return;
    }
    for (std::uint64_t Index = 0; Index < Member.Count; ++Index) {
      Members.push_back(Member.Parts[0]);
      Members.back().Name = Name + "[" + std::to_string(Index) + "]";
      Members.back().Access = "@." + Members.back().Name;
    }
  }

  void addMembers(const RecordDecl &Record, std::vector<Shape> &Members) {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record))
      for (const CXXBaseSpecifier &Base : Class->bases()) {
        Shape Part = describe(Base.getType());
        Part.Access = "((" + Part.Type + " &)@)";
        if (Part.Is == Kind::Record) {
          Part.Constructed = false;
          Part.Count = 0;
        }
        Members.push_back(Part);
      }
    for (const FieldDecl *Field : Record.fields()) {
      addField(*Field, Members);
      if (Record.isUnion())
        break;
    }
  }

  Shape record(const RecordDecl &Declared) {
    const RecordDecl *Record = Declared.getDefinition();
    if (Record == nullptr || Record->getParentFunctionOrMethod() != nullptr)
      return {};
    Shape Result{.Is = Kind::Record};
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
      if (Class->isLambda() || Class->isAbstract())
        return {};
      unsigned Sizes = 0;
      // A class of plain numbers has no sizes: its constructor just stores them.
      const bool Plain = llvm::all_of(Class->fields(), [](const FieldDecl *Field) {
        return Field->getType()->isArithmeticType();
      });
      const bool HasDefault = hasDefaultConstructor(*Class);
      const bool Stores = Plain && Class->getNumBases() == 0 && !Class->isDynamicClass();
      const CXXConstructorDecl *Sized = Stores ? nullptr : sizedConstructor(*Class, Sizes);
      Result.Count = Sizes;
      Result.Constructed = Sized != nullptr || (HasDefault && !Class->isTrivial());
      for (unsigned Index = 0; Index < Sizes; ++Index)
        Result.Value += Sized->getParamDecl(Index)->getNameAsString() + " ";
      if (!Result.Constructed && Class->isDynamicClass())
        return {};
    }
    Open.push_back(Record);
    addMembers(*Record, Result.Parts);
    Open.pop_back();
    return Result;
  }

  ASTContext &Context;
  const std::set<const Decl *> *Used;
  unsigned Depth = 0;
  std::vector<const RecordDecl *> Open;
  /// The type of the list that is being described, and whether its link has been chosen.
  const RecordDecl *Node = nullptr;
  bool Linked = false;
};

} // namespace

std::string spell(QualType Type, const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  Policy.Restrict = false;
  if (!Context.getLangOpts().CPlusPlus)
    return Type.getAsString(Policy);
  return TypeName::getFullyQualifiedName(Type.getCanonicalType(), Context, Policy);
}

Shape shapeOf(QualType Type, ASTContext &Context, const std::set<const Decl *> *Used) {
  return Describer(Context, Used).describe(Type);
}

} // namespace loopwright::frontend::signature
