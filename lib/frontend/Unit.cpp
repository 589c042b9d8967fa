#include "frontend/Unit.h"

#include "frontend/Surroundings.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

unsigned yearOf(const LangOptions &Flags) {
  using Standards = std::initializer_list<std::pair<unsigned, unsigned>>;
  const auto Latest = [](Standards All, unsigned First) {
    const auto *Found = llvm::find_if(All, [](const auto &One) { return One.first != 0; });
    return Found == All.end() ? First : Found->second;
  };
  if (Flags.CPlusPlus)
    return Latest({{+Flags.CPlusPlus26, 2026},
                   {+Flags.CPlusPlus23, 2023},
                   {+Flags.CPlusPlus20, 2020},
                   {+Flags.CPlusPlus17, 2017},
                   {+Flags.CPlusPlus14, 2014},
                   {+Flags.CPlusPlus11, 2011}},
                  1998);
  return Latest({{+Flags.C23, 2023}, {+Flags.C17, 2017}, {+Flags.C11, 2011}, {+Flags.C99, 1999}},
                1989);
}

void addVectors(const TargetInfo &Target, ir::Dialect &Language) {
  const auto Set = [&](unsigned Bytes, unsigned Registers, const char *Macro) {
    Language.VectorBytes = Bytes;
    Language.VectorRegisters = Registers;
    Language.VectorMacro = Macro;
  };
  const llvm::Triple &Triple = Target.getTriple();
  const bool Wide = Triple.isArch64Bit();
  if (Triple.isX86() && Target.hasFeature("avx512bw"))
    Set(64, Wide ? 32 : 8, "__AVX512BW__");
  else if (Triple.isX86() && Target.hasFeature("avx2"))
    Set(32, Wide ? 16 : 8, "__AVX2__");
  else if (Triple.isX86() && Target.hasFeature("sse2"))
    Set(16, Wide ? 16 : 8, "__SSE2__");
  // The vectors of 32-bit Arm flush denormals, which changes bits.
  else if (Triple.isAArch64() && Target.hasFeature("neon"))
    Set(16, 32, "__ARM_NEON");
}

ir::Dialect dialectOf(const ASTContext &Context) {
  const LangOptions &Flags = Context.getLangOpts();
  const TargetInfo &Target = Context.getTargetInfo();
  ir::Dialect Language{.Cxx = Flags.CPlusPlus != 0,
                       .Year = yearOf(Flags),
                       .Cuda = Flags.CUDA != 0,
                       .IntBits = Target.getIntWidth(),
                       .LongBits = Target.getLongWidth(),
                       .PointerBits =
                           static_cast<unsigned>(Context.getTypeSize(Context.VoidPtrTy))};
  addVectors(Target, Language);
  return Language;
}

bool isMutableStatic(const Decl *D) {
  const auto *Var = dyn_cast<VarDecl>(D);
  return Var && Var->hasGlobalStorage() && !Var->isLocalExternDecl() && !Var->isConstexpr() &&
         !(Var->getType().isConstQualified() && Var->hasConstantInitialization());
}

} // namespace

Unit::Unit(ASTContext &Context, std::shared_ptr<const Recorder> Seen, bool ForeignPragmas)
    : Context(Context), Text(std::move(Seen), ForeignPragmas), Language(dialectOf(Context)) {
  collect(Context.getTranslationUnitDecl(), false);
}

Unit::~Unit() = default;

Surroundings &Unit::surroundings(const FunctionDecl *Function) {
  std::unique_ptr<Surroundings> &Known = Around[Function];
  if (!Known)
    Known = std::make_unique<Surroundings>(*this, *Function);
  return *Known;
}

void Unit::collect(const Decl *D, bool InInstantiation) {
  if (!D || Context.getSourceManager().isInSystemHeader(D->getLocation()))
    return;
  if (const auto *Friend = dyn_cast<FriendDecl>(D))
    return collect(Friend->getFriendDecl(), InInstantiation);
  const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D);
  if ((Class && !Class->isExplicitSpecialization() && !InInstantiation) ||
      !Collected.insert(D).second)
    return;
  if (const auto *Template = dyn_cast<TemplateDecl>(D)) {
    Templates.push_back(Template);
    return collect(Template->getTemplatedDecl(), InInstantiation);
  }
  if (const auto *Function = dyn_cast<FunctionDecl>(D);
      Function && Function->doesThisDeclarationHaveABody() && Function->getBody()) {
    if (!InInstantiation && !Function->isTemplateInstantiation())
      Functions.push_back(Function);
    else
      addFunction(*Function);
  }
  if (InInstantiation && isMutableStatic(D))
    addKeysAround(D->getDeclContext());
  if (const auto *Holder = dyn_cast<DeclContext>(D))
    for (const Decl *Member : Holder->decls())
      collect(Member, InInstantiation);
}

void Unit::addFunction(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  if (Pattern && !Function.isDependentContext())
    Instantiated[Pattern->getCanonicalDecl()].push_back(&Function);
}

void Unit::addKeysAround(const DeclContext *Holder) {
  for (; Holder; Holder = Holder->getParent()) {
    if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Holder))
      addKeys(Class->getTemplateArgs().asArray());
    if (const auto *Function = dyn_cast<FunctionDecl>(Holder);
        Function && Function->getTemplateSpecializationArgs())
      addKeys(Function->getTemplateSpecializationArgs()->asArray());
  }
}

void Unit::addKeys(ArrayRef<TemplateArgument> Arguments) {
  for (const TemplateArgument &Argument : Arguments) {
    if (Argument.getKind() == TemplateArgument::Pack)
      addKeys(Argument.getPackAsArray());
    if (Argument.getKind() != TemplateArgument::Type)
      continue;
    QualType Ty = Argument.getAsType();
    while (!Ty->getPointeeType().isNull())
      Ty = Ty->getPointeeType();
    const CXXRecordDecl *Class = Ty->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (Class && Class->isLocalClass())
      StaticKeys.insert(Class->getLocation());
    addKeysAround(Class);
  }
}

void Unit::collectInstantiations() {
  for (; TemplatesDone < Templates.size(); ++TemplatesDone) {
    const TemplateDecl *Template = Templates[TemplatesDone];
    if (const auto *Class = dyn_cast<ClassTemplateDecl>(Template))
      for (const ClassTemplateSpecializationDecl *One : Class->specializations())
        collect(One, true);
    if (const auto *Function = dyn_cast<FunctionTemplateDecl>(Template))
      for (const FunctionDecl *One : Function->specializations())
        collect(One, true);
    if (const auto *Var = dyn_cast<VarTemplateDecl>(Template))
      for (const VarTemplateSpecializationDecl *One : Var->specializations())
        if (isMutableStatic(One))
          addKeys(One->getTemplateArgs().asArray());
  }
}

ArrayRef<const FunctionDecl *> Unit::instantiationsOf(const FunctionDecl *Pattern) {
  collectInstantiations();
  return Instantiated[Pattern->getCanonicalDecl()];
}

bool Unit::keysAStatic(const CXXRecordDecl &Class) {
  collectInstantiations();
  return StaticKeys.contains(Class.getLocation());
}

} // namespace loopwright::frontend
