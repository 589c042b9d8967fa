#include "frontend/NameReader.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace loopwright::frontend {

using namespace clang;

NameReader::NameReader(StringRef Text, const Stmt &Loop, Lifter &Lift)
    : Text(Text.trim()), Loop(Loop), Lift(Lift), Context(Lift.Shared.Context),
      PP(Lift.Shared.Text.seen().PP), Words(expand(Text, Loop.getBeginLoc(), PP)) {
  if (Words.size() > MaxNesting)
    fail("the expression is too long");
  Words.emplace_back();
}

bool NameReader::take(tok::TokenKind Token) {
  const bool Matches = peek().Kind == Token;
  Next += static_cast<std::size_t>(Matches);
  return Matches;
}

bool NameReader::take(StringRef Keyword) {
  return peek().Text == Keyword && take(tok::raw_identifier);
}

void NameReader::expect(tok::TokenKind Token) {
  if (!take(Token))
    unexpected();
}

void NameReader::fail(const std::string &Why) const {
  throw ir::Refusal{ir::Reason::Malformed, "in '" + Text.str() + "': " + Why};
}

void NameReader::unexpected() const {
  fail(peek().Kind == tok::eof ? "the expression is not complete"
                               : "unexpected '" + peek().Text + "'");
}

void NameReader::dependsOnTemplate() const {
  throw ir::Refusal{ir::Reason::Template, "'" + Text.str() + "' depends on a template parameter"};
}

QualType NameReader::parenthesizedType() {
  const std::size_t First = Next;
  const QualType Ty = take(tok::l_paren) ? type() : QualType();
  if (!Ty.isNull() && take(tok::r_paren))
    return Ty;
  Next = First;
  return {};
}

QualType NameReader::builtinType() {
  llvm::StringMap<unsigned> Count;
  while (llvm::is_contained(
      {"signed", "unsigned", "char", "short", "int", "long", "float", "double", "bool", "_Bool"},
      StringRef(peek().Text)))
    ++Count[Words[Next++].Text];
  if (Count.empty())
    return {};
  if (Count["float"] + Count["double"] > 0)
    return Count["float"] ? Context.FloatTy
                          : (Count["long"] ? Context.LongDoubleTy : Context.DoubleTy);
  if (Count["bool"] + Count["_Bool"] > 0)
    return Context.BoolTy;
  if (Count["char"] && Count["signed"] + Count["unsigned"] == 0)
    return Context.CharTy;
  const std::array<QualType, 3> ByLongs = {Context.IntTy, Context.LongTy, Context.LongLongTy};
  QualType Ty = ByLongs[std::min(Count["long"], 2U)];
  if (Count["char"] + Count["short"] > 0)
    Ty = Count["char"] ? Context.SignedCharTy : Context.ShortTy;
  return Count["unsigned"] ? Context.getCorrespondingUnsignedType(Ty) : Ty;
}

QualType NameReader::type() {
  const std::size_t First = Next;
  take("const");
  QualType Ty = builtinType();
  if (Ty.isNull()) {
    (void)(take("struct") || take("union") || take("enum") || take("typename"));
    std::string Spelled;
    Ty = typeOf(qualifiedName(Spelled));
  }
  while (!Ty.isNull() && (take("const") || peek().Kind == tok::star))
    if (take(tok::star))
      Ty = Context.getPointerType(Ty);
  Next = Ty.isNull() ? First : Next;
  return Ty;
}

TemplateArgument NameReader::argumentOf(const NamedDecl *Parameter) const {
  for (const TemplateBinding &Binding : templateBindings(Lift.Around.function()))
    if (Binding.Parameter == Parameter && !Binding.Argument.isNull())
      return Binding.Argument;
  dependsOnTemplate();
}

QualType NameReader::typeOf(const NamedDecl *Named) const {
  if (isa_and_nonnull<TemplateTypeParmDecl>(Named)) {
    const TemplateArgument Argument = argumentOf(Named);
    return Argument.getKind() == TemplateArgument::Type ? Argument.getAsType() : QualType();
  }
  const auto *Declared = dyn_cast_or_null<TypeDecl>(Named);
  const QualType Ty = Declared ? Context.getTypeDeclType(Declared) : QualType();
  if (!Ty.isNull() && Ty->isDependentType() && !isa<CXXRecordDecl>(Named))
    dependsOnTemplate();
  return Ty;
}

const DeclContext *NameReader::membersOf(const NamedDecl *Named) const {
  if (const auto *Alias = dyn_cast_or_null<NamespaceAliasDecl>(Named))
    return Alias->getNamespace();
  if (const auto *Namespace = dyn_cast_or_null<NamespaceDecl>(Named))
    return Namespace;
  const QualType Ty = typeOf(Named);
  return Ty.isNull() || !Ty->getAsTagDecl() ? nullptr : Ty->getAsTagDecl()->getDefinition();
}

const NamedDecl *NameReader::qualifiedName(std::string &Spelled) {
  const DeclContext *Holder = take(tok::coloncolon) ? Context.getTranslationUnitDecl() : nullptr;
  Spelled = Holder ? "::" : "";
  while (peek().Kind == tok::raw_identifier) {
    const std::string &Name = Words[Next++].Text;
    Spelled += Name;
    const NamedDecl *Found = Holder ? nullptr : Lift.Around.lookup(Name, &Loop);
    if (const auto Members = Holder ? lookupIn(Holder, Name) : std::vector<const NamedDecl *>();
        !Members.empty())
      Found = Members.front();
    if (isa_and_nonnull<ClassTemplateDecl, VarTemplateDecl>(Found) && peek().Kind == tok::less) {
      const std::size_t First = Next;
      Found = specialization(*cast<TemplateDecl>(Found));
      for (const Word &One : ArrayRef(Words).slice(First, Next - First))
        Spelled += (Spelled.back() == '<' ? "" : " ") + One.Text;
    }
    if (!take(tok::coloncolon))
      return Found;
    Spelled += "::";
    Holder = membersOf(Found);
    if (!Holder)
      break;
  }
  return nullptr;
}

const NamedDecl *NameReader::specialization(const TemplateDecl &Template) {
  std::vector<std::variant<QualType, ir::Wide>> Given;
  expect(tok::less);
  do {
    if (const QualType Ty = type(); Ty.isNull())
      Given.emplace_back(constantArgument());
    else
      Given.emplace_back(Ty);
  } while (take(tok::comma));
  if (peek().Kind == tok::greatergreater)
    Words.insert(Words.erase(Words.begin() + Next), 2, {tok::greater, ">"});
  expect(tok::greater);

  const auto Matches = [&](const TemplateArgument &Has, const auto &Wanted) {
    if (const auto *Ty = std::get_if<QualType>(&Wanted))
      return Has.getKind() == TemplateArgument::Type && Context.hasSameType(Has.getAsType(), *Ty);
    return Has.getKind() == TemplateArgument::Integral &&
           toWide(Has.getAsIntegral()) == std::get<ir::Wide>(Wanted);
  };
  const auto Among = [&](const auto &All) -> const NamedDecl * {
    for (const auto *One : All)
      if (std::ranges::equal(One->getTemplateArgs().asArray(), Given, Matches))
        return One;
    return nullptr;
  };
  const auto *Class = dyn_cast<ClassTemplateDecl>(&Template);
  const NamedDecl *Found = Class ? Among(Class->specializations())
                                 : Among(cast<VarTemplateDecl>(Template).specializations());
  if (!Found)
    throw ir::Refusal{ir::Reason::Template, "no code uses '" + Template.getNameAsString() +
                                                "' with the arguments in '" + Text.str() +
                                                "'; put the value in a constexpr variable"};
  return Found;
}

void instantiateInitializer(const VarDecl &Var, Preprocessor &PP) {
  auto &Compiler = static_cast<CompilerInstance &>(PP.getModuleLoader());
  if (Var.isConstexpr() && !Var.getAnyInitializer() && Var.getTemplateInstantiationPattern() &&
      !Var.getDeclContext()->isDependentContext() && Compiler.hasSema())
    Compiler.getSema().InstantiateVariableDefinition(Var.getLocation(),
                                                     const_cast<VarDecl *>(&Var));
}

} // namespace loopwright::frontend
