// Finds how a function is called, and what it reaches on its way.
#include "frontend/SignatureParts.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/xxhash.h>

#include <dlfcn.h>

namespace loopwright::frontend::signature {
namespace {
using namespace clang;

constexpr double MaxMagnitude = 1e6;
/// A parameter `a[16]` has that many elements. `a[1000][1000]` states only a maximum.
constexpr std::uint64_t MaxTrustedLength = 1024;

/// With made-up arguments these could do harm outside the temporary folder, or wait for ever.
bool reachesOutside(llvm::StringRef Name) {
  static const std::set<llvm::StringRef> Names = {
      "chmod",  "chown",          "connect",       "creat",  "fopen",      "fork",   "freopen",
      "ioctl",  "kill",           "killpg",        "link",   "mkdir",      "open",   "openat",
      "popen",  "posix_spawn",    "reboot",        "remove", "remove_all", "rename", "rmdir",
      "socket", "symlink",        "syscall",       "system", "truncate",   "unlink", "unlinkat",
      "vfork",  "basic_ofstream", "basic_fstream", "execl",  "execlp",     "execv",  "execve",
      "execvp", "sleep"};
  return Names.contains(Name);
}

bool isSystem(const Decl &Declaration) {
  return Declaration.getASTContext().getSourceManager().isInSystemHeader(
      Declaration.getCanonicalDecl()->getLocation());
}

std::string nameOf(const FunctionDecl &Function, bool Qualified) {
  PrintingPolicy Policy = Function.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Function.getNameForDiagnostic(Stream, Policy, Qualified);
  return Name;
}

/// All that a function's body, and the bodies that it calls, refer to.
class Reach {
public:
  Reach(const FunctionDecl &Root, Callable &Result) : Result(Result) {
    Bodies.insert(&Root);
    // NOLINTNEXTLINE(modernize-loop-convert): visiting a body adds more.
    for (std::size_t Next = 0; Next < Bodies.size(); ++Next) {
      const auto Visit = [this](const Stmt &Node) { visit(Node); };
      forEachNode(Bodies[Next]->getBody(), Visit);
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Bodies[Next]))
        for (const CXXCtorInitializer *Each : Constructor->inits())
          forEachNode(Each->getInit(), Visit);
    }
  }

  std::set<const Decl *> Fields;
  llvm::SetVector<const VarDecl *> Globals;
  llvm::SetVector<const FunctionDecl *> Undefined;

private:
  void visit(const Stmt &Node) {
    if (const auto *Literal = dyn_cast<IntegerLiteral>(&Node))
      Result.Constants.insert(static_cast<std::int64_t>(Literal->getValue().getLimitedValue()));
    else if (const auto *Real = dyn_cast<FloatingLiteral>(&Node);
             Real != nullptr && Real->getValueAsApproximateDouble() < MaxMagnitude)
      Result.Magnitude = std::max(Result.Magnitude, Real->getValueAsApproximateDouble());
    else if (const auto *Character = dyn_cast<CharacterLiteral>(&Node))
      Result.Constants.insert(Character->getValue());
    else if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
      refer(*Name->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      refer(*Member->getMemberDecl());
    else if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Node))
      refer(*Construction->getConstructor());
    else if (const auto *Operation = dyn_cast<BinaryOperator>(&Node);
             Operation != nullptr && Operation->isComparisonOp())
      for (const Expr *Side : {Operation->getLHS(), Operation->getRHS()})
        addConstant(*Side);
  }

  void addConstant(const Expr &Value) {
    Expr::EvalResult Known;
    if (!Value.isValueDependent() && Value.EvaluateAsInt(Known, Bodies[0]->getASTContext()) &&
        Known.Val.getInt().isRepresentableByInt64())
      Result.Constants.insert(Known.Val.getInt().getExtValue());
  }

  void refer(const ValueDecl &Target) {
    if (isa<FieldDecl>(Target))
      Fields.insert(&Target);
    else if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&Target))
      Result.Constants.insert(Enumerator->getInitVal().tryExtValue().value_or(0));
    else if (const auto *Variable = dyn_cast<VarDecl>(&Target))
      referToVariable(*Variable);
    else if (const auto *Function = dyn_cast<FunctionDecl>(&Target))
      referToFunction(*Function);
  }

  void referToVariable(const VarDecl &Variable) {
    const bool Constant = Variable.getType().isConstant(Variable.getASTContext());
    if (Constant && Variable.getAnyInitializer() != nullptr)
      addConstant(*Variable.getAnyInitializer());
    if (Variable.isStaticLocal())
      Result.HasStaticLocals |= !Constant;
    else if (Variable.hasLocalStorage())
      Result.HasRestrictLocals |=
          Variable.getType().isRestrictQualified() && Variable.getDeclContext() != Bodies[0];
    else if (!Constant && !isSystem(Variable) && !Variable.isLocalExternDecl())
      Globals.insert(Variable.getMostRecentDecl());
    Result.HasRestrictLocals |=
        Variable.isLocalVarDecl() && Variable.getType().isRestrictQualified();
  }

  void referToFunction(const FunctionDecl &Function) {
    const FunctionDecl *Definition = nullptr;
    if (Function.hasBody(Definition) && !isSystem(Function)) {
      Result.Callees.insert(Function.getQualifiedNameAsString());
      Bodies.insert(Definition);
      return;
    }
    const std::string Name = Function.getNameAsString();
    if (reachesOutside(Name) &&
        (Function.isExternC() || !Function.isInStdNamespace() ||
         isa<CXXConstructorDecl>(Function)) &&
        (!isa<CXXMethodDecl>(Function) || isa<CXXConstructorDecl>(Function)))
      Result.Obstacle = "it calls " + Name;
    const bool InLibrary = isSystem(Function) || Function.getBuiltinID() != 0 ||
                           (Function.isExternC() && isInCLibrary(Name));
    if (!InLibrary && !Function.isDefined() && !isa<CXXMethodDecl>(Function) &&
        !Function.isTemplateInstantiation())
      Undefined.insert(Function.getCanonicalDecl());
  }

  /// Old code declares the library's functions itself.
  static bool isInCLibrary(const std::string &Name) {
    return dlsym(RTLD_DEFAULT, Name.c_str()) != nullptr;
  }

  Callable &Result;
  llvm::SetVector<const FunctionDecl *> Bodies;
};

Shape parameterOf(const ParmVarDecl &Parameter, const Reach &Reached) {
  ASTContext &Context = Parameter.getASTContext();
  Shape Result = shapeOf(Parameter.getType(), Context, &Reached.Fields);
  Result.Name = Parameter.getName().empty()
                    ? "argument" + std::to_string(Parameter.getFunctionScopeIndex() + 1)
                    : Parameter.getNameAsString();
  if (const auto *Declared = Context.getAsConstantArrayType(Parameter.getOriginalType());
      Declared != nullptr && Result.Is == Shape::Kind::Pointer &&
      (Declared->getSizeModifier() == ArraySizeModifier::Static ||
       Context.getConstantArrayElementCount(Declared) <= MaxTrustedLength))
    Result.Count = Declared->getSize().getZExtValue();
  if (Result.Is == Shape::Kind::Unknown && !Parameter.isReferenced() &&
      Parameter.getType()->isPointerType())
    Result.Is = Shape::Kind::Nothing;
  return Result;
}

} // namespace

Callable callableOf(const FunctionDecl &Definition) {
  ASTContext &Context = Definition.getASTContext();
  Callable Result;
  const Reach Reached(Definition, Result);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  const bool Constructs = isa<CXXConstructorDecl>(Definition);
  Result.HasObject = Method != nullptr && Method->isImplicitObjectMemberFunction() && !Constructs;
  Result.IsInstance = Definition.isTemplateInstantiation();
  Result.Name = nameOf(Definition, !Result.HasObject);
  QualType Returned = Definition.getReturnType();
  if (Constructs) {
    Returned = Method->getFunctionObjectParameterType();
    Result.Name = spell(Returned, Context);
  }
  if (Result.HasObject) {
    const QualType Object =
        Context.getLValueReferenceType(Method->getFunctionObjectParameterType());
    Result.Parameters.push_back(shapeOf(Object, Context, &Reached.Fields));
    Result.Parameters.back().Name = "this";
  }
  for (const ParmVarDecl *Parameter : Definition.parameters()) {
    Result.Parameters.push_back(parameterOf(*Parameter, Reached));
    if (Parameter->getType()->isRValueReferenceType())
      Result.Parameters.back().Reference = false;
  }
  Result.Result = shapeOf(Returned, Context, nullptr);
  for (const VarDecl *Global : Reached.Globals) {
    Shape Described = shapeOf(Global->getType(), Context, &Reached.Fields);
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    llvm::raw_string_ostream Stream(Described.Access);
    Global->getNameForDiagnostic(Stream, Policy, true);
    Described.Name = Global->getQualifiedNameAsString();
    Described.External = Global->hasDefinition() == VarDecl::DeclarationOnly;
    if (Described.Reference)
      Described.Is = Shape::Kind::Unknown;
    Result.Globals.push_back(Described);
  }
  for (const FunctionDecl *Function : Reached.Undefined) {
    const auto *Prototype = Function->getType()->getAs<FunctionProtoType>();
    Import Needed{shapeOf(Context.getPointerType(Function->getType()), Context, nullptr),
                  Function->hasAttr<PureAttr>() || Function->hasAttr<ConstAttr>(),
                  Prototype != nullptr && Prototype->hasExceptionSpec() && Prototype->isNothrow()};
    Needed.Signature.Name = nameOf(*Function, true);
    Result.Imports.push_back(Needed);
  }
  if (Definition.isMain())
    Result.Obstacle = "it is main";
  else if (Definition.isVariadic())
    Result.Obstacle = "it takes a variable number of arguments";
  else if (isa<CXXDestructorDecl>(Definition) || Definition.isConsteval())
    Result.Obstacle = "it cannot be called at will";
  return Result;
}

std::uint64_t meaningOf(const FunctionDecl &Definition) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  PrintingPolicy Policy = Definition.getASTContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Definition.getBody()->printPretty(Stream, nullptr, Policy);
  forEachNode(Definition.getBody(), [&](const Stmt &Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Node);
    if (Name == nullptr)
      return;
    if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Name->getDecl()))
      Stream << Enumerator->getInitVal();
    if (const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
        Variable != nullptr && Variable->isFileVarDecl() &&
        Variable->getAnyInitializer() != nullptr)
      Variable->getAnyInitializer()->printPretty(Stream, nullptr, Policy);
  });
  return llvm::xxh3_64bits(Text);
}

} // namespace loopwright::frontend::signature
