#include "frontend/Surroundings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

void lookupInto(const DeclContext *Holder, DeclarationName Name,
                llvm::DenseSet<const DeclContext *> &Seen, std::vector<const NamedDecl *> &Found) {
  if (!Holder || Holder->isFunctionOrMethod() || Holder->isTransparentContext() ||
      !Seen.insert(Holder->getPrimaryContext()).second)
    return;
  const std::size_t Before = Found.size();
  for (const NamedDecl *D : Holder->lookup(Name))
    Found.push_back(D->getUnderlyingDecl());
  if (Holder->isFileContext())
    for (const UsingDirectiveDecl *Using : Holder->using_directives())
      lookupInto(Using->getNominatedNamespace(), Name, Seen, Found);
  const auto *Class = dyn_cast<CXXRecordDecl>(Holder);
  if (Class && Class->hasDefinition() && Found.size() == Before)
    for (const CXXBaseSpecifier &Base : Class->bases())
      lookupInto(Base.getType()->getAsCXXRecordDecl(), Name, Seen, Found);
}

/// The parameters and arguments of a class's own template, if it has one.
std::pair<const TemplateParameterList *, const TemplateArgumentList *>
templateOf(const CXXRecordDecl &Class) {
  if (const auto *Partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(&Class))
    return {Partial->getTemplateParameters(), nullptr};
  if (const ClassTemplateDecl *Template = Class.getDescribedClassTemplate())
    return {Template->getTemplateParameters(), nullptr};
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Class);
  if (!Instance || Instance->isExplicitSpecialization() ||
      !Instance->getTemplateInstantiationPattern())
    return {};
  return {templateOf(*Instance->getTemplateInstantiationPattern()).first,
          &Instance->getTemplateInstantiationArgs()};
}

} // namespace

std::vector<const NamedDecl *> lookupIn(const DeclContext *Holder, StringRef Name) {
  llvm::DenseSet<const DeclContext *> Seen;
  std::vector<const NamedDecl *> Found;
  lookupInto(Holder, &Holder->getParentASTContext().Idents.get(Name), Seen, Found);
  // A variable or a typedef hides a tag.
  if (Found.size() > 1 && isa<TagDecl>(Found.front()))
    std::swap(Found.front(), Found.back());
  return Found;
}

std::vector<TemplateBinding> templateBindings(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  if (!Pattern || Function.isDependentContext())
    Pattern = &Function;
  std::vector<TemplateBinding> Bindings;
  const auto Add = [&](const TemplateParameterList &Parameters,
                       const TemplateArgumentList *Arguments) {
    for (unsigned I = 0; I < Parameters.size(); ++I)
      Bindings.push_back({Parameters.getParam(I), Arguments && I < Arguments->size()
                                                      ? Arguments->get(I)
                                                      : TemplateArgument()});
  };
  if (const FunctionTemplateDecl *Template = Pattern->getDescribedFunctionTemplate())
    Add(*Template->getTemplateParameters(), Function.getTemplateSpecializationArgs());
  // A member that is defined outside its class names the parameters anew.
  unsigned Repeated = Pattern->getNumTemplateParameterLists();
  for (const DeclContext *Around = Function.getLexicalParent()->isRecord()
                                       ? Function.getLexicalParent()
                                       : Function.getParent();
       Around; Around = Around->getParent()) {
    if (const auto *Outer = dyn_cast<FunctionDecl>(Around)) {
      llvm::append_range(Bindings, templateBindings(*Outer));
      break;
    }
    const auto *Class = dyn_cast<CXXRecordDecl>(Around);
    if (!Class)
      continue;
    if (const auto [Parameters, Arguments] = templateOf(*Class); Parameters)
      Add(Repeated > 0 ? *Pattern->getTemplateParameterList(--Repeated) : *Parameters, Arguments);
  }
  return Bindings;
}

Surroundings::Surroundings(Unit &Shared, const FunctionDecl &Function)
    : Shared(Shared), Function(Function), Uses(usesIn(Function, Shared)) {
  for (const ParmVarDecl *Parameter : Function.parameters())
    addLocal(Parameter, Function.getBody());
  const auto Add = [&](const Stmt *S, const Stmt *Parent) {
    addStatement(S, Parent);
    return true;
  };
  walk(Function.getBody(), Add);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      walk(Initializer->getInit(), Add);
  readText();
}

void Surroundings::addStatement(const Stmt *S, const Stmt *Parent) {
  Parents[S] = Parent;
  if (isa<CompoundStmt>(S)) {
    const auto Parts = partsOf(S);
    for (std::size_t I = 1; I < Parts.size(); ++I)
      Successors[Parts[I - 1]] = Parts[I];
  } else if (isLoop(S)) {
    Loops[Shared.Loops.lookup(S->getBeginLoc()).Id] = S;
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(S)) {
    while (isa<LabelStmt, SwitchCase>(Parent))
      Parent = parentOf(Parent);
    for (const Decl *D : Declaration->decls())
      addLocal(D, Parent);
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (const ParmVarDecl *Parameter : Lambda->getCallOperator()->parameters())
      addLocal(Parameter, S);
    for (const LambdaCapture &Capture : Lambda->captures())
      if (Lambda->isInitCapture(&Capture))
        addLocal(Capture.getCapturedVar(), S);
  } else if (const auto *Catch = dyn_cast<CXXCatchStmt>(S)) {
    addLocal(Catch->getExceptionDecl(), S);
  } else if (const auto *Goto = dyn_cast<GotoStmt>(S)) {
    Jumps[Goto->getLabel()].push_back(S);
  } else if (const auto *Address = dyn_cast<AddrLabelExpr>(S)) {
    Jumps[Address->getLabel()].push_back(S);
  } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
    ReturnsTwice |= Call->getDirectCallee() && Call->getDirectCallee()->hasAttr<ReturnsTwiceAttr>();
  }
}

void Surroundings::addLocal(const Decl *D, const Stmt *Scope) {
  if (const auto *Bindings = dyn_cast_or_null<DecompositionDecl>(D))
    for (const BindingDecl *Binding : Bindings->bindings())
      addLocal(Binding, Scope);
  if (const auto *Enumeration = dyn_cast_or_null<EnumDecl>(D))
    for (const EnumConstantDecl *Constant : Enumeration->enumerators())
      addLocal(Constant, Scope);
  if (const auto *Using = dyn_cast_or_null<BaseUsingDecl>(D); Using && Using->shadow_size() > 0)
    D = Using->shadow_begin()->getTargetDecl();
  const auto *Named = dyn_cast_or_null<NamedDecl>(D);
  if (!Named || !Named->getIdentifier())
    return;
  Scopes[Named] = Scope;
  Locals[{Scope, Named->getName()}] = Named;
  ++LocalsNamed[Named->getName()];
}

void Surroundings::readText() {
  const SourceManager &SM = Shared.Text.manager();
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  const CharSourceRange Range =
      SM.getExpansionRange((Pattern ? Pattern : &Function)->getSourceRange());
  const SourceText &Text = Shared.Text.file(SM.getFileID(Range.getEnd()));
  const bool OneFile = SM.getFileID(Range.getBegin()) == Text.id();
  const Span Whole{OneFile ? SM.getFileOffset(Range.getBegin()) : 0,
                   SM.getFileOffset(Range.getEnd())};

  const auto &Invocations = Shared.Text.seen().Invocations;
  llvm::DenseSet<SourceLocation> Expanded;
  llvm::StringSet<> Lent;
  SourceLocation InvocationEnd;
  for (const RawToken &Token : Text.tokens(Whole)) {
    const SourceLocation Where = Text.location(Token.Begin);
    if (Token.Is == Lexeme::Pragma && !directive::readPragma(Text.pragmaOf(Token).Text).Own)
      for (const StringRef Word : wordsOf(Text.text(Token)))
        Unseen.insert(Word);
    if (Token.isLine() && Token.Is != Lexeme::Pragma)
      for (const StringRef Word : wordsOf(Text.text(Token)))
        Words.insert(Word);
    if (Token.Is != Lexeme::Word)
      continue;
    const StringRef Word = Text.text(Token);
    Words.insert(Word);
    if (const auto Use = Invocations.find(Where); Use != Invocations.end()) {
      InvocationEnd = std::max(InvocationEnd, Use->second.LastToken);
      for (const ExpandedName &Name : Use->second.Names) {
        Words.insert(Name.Name->getName());
        Expanded.insert(SM.getSpellingLoc(Name.Where));
      }
    } else if (Token.Hidden || (Where < InvocationEnd && !Expanded.contains(Where))) {
      Shared.Text.addWithExpansion(Word, Where, Unseen);
      if (Token.Hidden && Text.text(*(&Token - 1)) == "&")
        Lent.insert(Word);
    }
  }
  for (const auto &[Key, Local] : Locals)
    if (Lent.contains(Key.second)) {
      Uses.Escaped.insert(Local);
      Uses.Changed.insert(Local);
    }
}

const FunctionDecl *Surroundings::functionAt(const Stmt *S) const {
  for (; parentOf(S); S = parentOf(S))
    if (const auto *Lambda = dyn_cast<LambdaExpr>(parentOf(S)); Lambda && Lambda->getBody() == S)
      return Lambda->getCallOperator();
  return &Function;
}

bool Surroundings::encloses(const Stmt *Outer, const Stmt *Inner) const {
  while (Inner && Inner != Outer)
    Inner = parentOf(Inner);
  return Inner != nullptr;
}

bool Surroundings::isEnteredFromOutside(const LabelStmt &Label) const {
  const Stmt *Loop = &Label;
  while (Loop && (!isLoop(Loop) || runsOnce(Loop)))
    Loop = parentOf(Loop);
  const auto Found = Jumps.find(Label.getDecl());
  return isUsedUnseen(Label.getName()) ||
         (Found != Jumps.end() && llvm::any_of(Found->second, [&](const Stmt *Jump) {
            return isa<AddrLabelExpr>(Jump) || !encloses(Loop, Jump);
          }));
}

const NamedDecl *Surroundings::lookupAround(StringRef Name) const {
  for (const TemplateBinding &Binding : templateBindings(Function))
    if (Binding.Parameter->getIdentifier() && Binding.Parameter->getName() == Name)
      return Binding.Parameter;
  const SourceManager &SM = Shared.Text.manager();
  const auto IsVisible = [&](const NamedDecl *D) {
    const SourceLocation First = D->getCanonicalDecl()->getLocation();
    return D->isCXXClassMember() || First.isInvalid() ||
           SM.isBeforeInTranslationUnit(First, Function.getBody()->getEndLoc());
  };
  for (const DeclContext *Holder = &Function; Holder; Holder = Holder->getLookupParent())
    for (const NamedDecl *D : lookupIn(Holder, Name))
      if (IsVisible(D))
        return D;
  return nullptr;
}

const NamedDecl *Surroundings::lookup(StringRef Name, const Stmt *At) const {
  const SourceManager &SM = Shared.Text.manager();
  for (const Stmt *Scope = parentOf(At); Scope; Scope = parentOf(Scope))
    if (const NamedDecl *Local = Locals.lookup({Scope, Name});
        Local && SM.isBeforeInTranslationUnit(Local->getLocation(), At->getBeginLoc()))
      return Local;
  return lookupAround(Name);
}

bool Surroundings::finds(const NamedDecl *D, const Stmt *At) const {
  if (!D->getIdentifier() || LocalsNamed.lookup(D->getName()) > (Scopes.contains(D) ? 1U : 0U))
    return false;
  const NamedDecl *Found = lookup(D->getName(), At);
  if (const auto *Alias = dyn_cast_or_null<TypedefNameDecl>(Found);
      Alias && isa<TypedefNameDecl>(D))
    return Shared.Context.hasSameType(Alias->getUnderlyingType(),
                                      cast<TypedefNameDecl>(D)->getUnderlyingType());
  return Found && Found->getCanonicalDecl() == D->getCanonicalDecl();
}

bool Surroundings::isNameTaken(StringRef Name) const {
  const IdentifierInfo &Identifier = Shared.Context.Idents.get(Name);
  if (Words.contains(Name) || Unseen.contains(Name) || Identifier.hadMacroDefinition() ||
      Identifier.getTokenID() != tok::identifier)
    return true;
  // Hiding a function that this one does not name is harmless, and no compiler warns of it.
  const NamedDecl *Found = lookupAround(Name);
  return Found && (!Found->getAsFunction() || Found->isCXXClassMember());
}

} // namespace loopwright::frontend
