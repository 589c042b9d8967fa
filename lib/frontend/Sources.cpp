#include "frontend/Sources.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

Sources::Sources(std::shared_ptr<const Recorder> Recorded, bool ForeignPragmas)
    : Seen(std::move(Recorded)), SM(Seen->PP.getSourceManager()), ForeignPragmas(ForeignPragmas) {}

const SourceText &Sources::file(FileID File) {
  return Files.try_emplace(File, *Seen, File).first->second;
}

ir::Place Sources::place(SourceLocation Where) const {
  if (Where.isInvalid())
    return {};
  const SourceLocation InFile = SM.getFileLoc(Where);
  return {static_cast<std::uint32_t>(InFile.getRawEncoding()), SM.getPresumedLineNumber(InFile)};
}

unsigned Sources::endOfToken(SourceLocation Token) const {
  return SM.getFileOffset(Token) + Lexer::MeasureTokenLength(Token, SM, Seen->PP.getLangOpts());
}

SourceRange Sources::leaveArgument(SourceRange Tokens) const {
  SourceLocation FirstUse;
  SourceLocation LastUse;
  if (!SM.isMacroArgExpansion(Tokens.getBegin(), &FirstUse) ||
      !SM.isMacroArgExpansion(Tokens.getEnd(), &LastUse) || FirstUse != LastUse)
    return {};
  return {SM.getImmediateSpellingLoc(Tokens.getBegin()),
          SM.getImmediateSpellingLoc(Tokens.getEnd())};
}

std::optional<TextRange> Sources::locate(SourceRange Tokens, unsigned Arguments) const {
  for (; Arguments > 0 && Tokens.isValid(); --Arguments)
    Tokens = leaveArgument(Tokens);
  SourceLocation First = Tokens.getBegin();
  SourceLocation Last = Tokens.getEnd();
  const LangOptions &Language = Seen->PP.getLangOpts();
  if (Tokens.isInvalid() ||
      (First.isMacroID() && !Lexer::isAtStartOfMacroExpansion(First, SM, Language, &First)) ||
      (Last.isMacroID() && !Lexer::isAtEndOfMacroExpansion(Last, SM, Language, &Last)))
    return std::nullopt;
  const auto [File, Begin] = SM.getDecomposedLoc(First);
  if (File != SM.getFileID(Last) || Last < First)
    return std::nullopt;
  return TextRange{File, Begin, endOfToken(Last)};
}

StringRef Sources::macroFor(SourceRange Tokens) const {
  for (SourceRange Outer = Tokens; Outer.isValid(); Outer = leaveArgument(Outer))
    Tokens = Outer;
  const auto LengthOf = [&](SourceLocation Token) {
    return Lexer::MeasureTokenLength(SM.getSpellingLoc(Token), SM, Seen->PP.getLangOpts());
  };
  StringRef Name;
  SourceLocation First = Tokens.getBegin();
  SourceLocation Last = Tokens.getEnd();
  while (First.isMacroID() && Last.isMacroID()) {
    const bool InDefinition = SM.isMacroBodyExpansion(First);
    if (!SM.isAtStartOfImmediateMacroExpansion(First, &First) ||
        !SM.isAtEndOfImmediateMacroExpansion(Last.getLocWithOffset(LengthOf(Last)), &Last))
      break;
    const StringRef Token(SM.getCharacterData(First), LengthOf(First));
    if (InDefinition && First == Last && isValidAsciiIdentifier(Token))
      Name = Token;
  }
  return Name;
}

Span Sources::spanOf(const SourceText &Text, SourceLocation Pragma) const {
  const unsigned Begin = SM.getFileOffset(Pragma);
  const ArrayRef<RawToken> Tokens = Text.from(Begin);
  if (Tokens.empty() || Tokens.front().Begin != Begin)
    return {};
  if (Tokens.front().Is != Lexeme::Word)
    return Tokens.front();
  const auto Use = Seen->Invocations.find(Pragma);
  if (Use == Seen->Invocations.end() || Use->second.GivesTokens || !Use->second.GivesPragma)
    return {};
  // The parentheses of a `_Pragma` are not those of a macro.
  if (Text.text(Tokens.front()) == "_Pragma" || Use->second.LastToken.isInvalid())
    return {Begin, Text.endOfParentheses(Tokens.front().End)};
  return {Begin, endOfToken(Use->second.LastToken)};
}

Removal Sources::removalOf(const SeenPragma &Directive) {
  const SourceText &Text = file(SM.getFileID(Directive.Where));
  Span Written = spanOf(Text, Directive.Where);
  if (Written.Begin == Written.End)
    return {};
  std::string With;
  const auto [First, Last] = Seen->PragmasAt.equal_range(Directive.Where);
  for (const auto &[Where, Other] : llvm::make_range(First, Last)) {
    const std::string &Left = takes(Other->Meaning) ? Other->Meaning.Rest : Other->Line.Text;
    if (Left.empty())
      continue;
    if (Other->TextStart.isValid())
      With = "#pragma " + Left;
    else
      With += "_Pragma(\"" + Lexer::Stringify(Left) + "\")";
  }
  if (With.empty())
    Written = Text.withBlanks(Written);
  return {{Text.id(), Written.Begin, Written.End}, With};
}

void Sources::addWithExpansion(StringRef Word, SourceLocation Where,
                               llvm::StringSet<> &Into) const {
  std::vector<StringRef> Waiting{Word};
  while (!Waiting.empty()) {
    const StringRef Next = Waiting.back();
    Waiting.pop_back();
    if (!Into.insert(Next).second)
      continue;
    const MacroInfo *Macro =
        Seen->PP.getMacroDefinitionAtLoc(Seen->PP.getIdentifierInfo(Next), Where).getMacroInfo();
    if (!Macro)
      continue;
    for (const Token &Part : Macro->tokens())
      if (const IdentifierInfo *Name = Part.getIdentifierInfo()) {
        if (Macro->getParameterNum(Name) < 0)
          Waiting.push_back(Name->getName());
      } else if (Part.is(tok::colon)) {
        Into.insert(":");
      } else if (Part.is(tok::question)) {
        Into.insert("?");
      }
  }
}

} // namespace loopwright::frontend
