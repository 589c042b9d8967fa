#include "frontend/OwnText.h"

#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

constexpr const char *CounterReason = "a use of __COUNTER__";

void mention(StringRef Name, TextFacts &Into) {
  if (!llvm::is_contained(ArrayRef(Into.Mentions).take_back(16), Name))
    Into.Mentions.push_back(Name.str());
}

bool isKeyword(StringRef Word, const Preprocessor &PP) {
  return PP.getIdentifierInfo(Word)->getTokenID() != tok::identifier;
}

} // namespace

OwnText::OwnText(const Sources &All, const SourceText &Text, const Origins &From)
    : All(All), Text(Text) {
  for (const auto &[Node, Source] : From)
    if (Source.Name.isValid()) {
      Named.insert(Source.Name);
      NamedInText.insert(All.manager().getSpellingLoc(Source.Name));
    }
}

void OwnText::read(Span Part, Span Loop, TextFacts &Into) const {
  const StringRef Written = Text.text(Part);
  Into.Rigid |= Written.contains("\\\n") || Written.contains("\\\r");
  for (const RawToken &Token : Text.tokens(Part)) {
    if (Token.isLine())
      readLine(Token, Loop, Into);
    else if (Token.Is == Lexeme::Other)
      Into.Rigid |= Text.text(Token).contains('\n');
    else if (Token.Is == Lexeme::Word && Token.Hidden)
      readHidden(Token, Into);
    else if (Token.Is == Lexeme::Word)
      readWord(Token, Into);
  }
}

void OwnText::readLine(const RawToken &Line, Span Loop, TextFacts &Into) const {
  Into.HasLines = true;
  const std::vector<StringRef> Words = wordsOf(Text.text(Line));
  if (Line.isConditional()) {
    Into.Does.HiddenText = true;
    if (!Loop.contains(Text.group(Line.Group)))
      Into.Unique = "an #if group that reaches outside the loop";
  } else if (Line.Is == Lexeme::Pragma) {
    Into.Does.Observable = true;
    for (const StringRef Word : Words)
      mention(Word, Into);
  } else if (!Words.empty() && Words.front() != "error" && Words.front() != "warning") {
    Into.Unique = "a #" + Words.front().str() + " line";
  }
}

void OwnText::readHidden(const RawToken &Word, TextFacts &Into) const {
  llvm::StringSet<> Words;
  All.addWithExpansion(Text.text(Word), Text.location(Word.Begin), Words);
  std::vector<StringRef> Sorted(Words.keys().begin(), Words.keys().end());
  llvm::sort(Sorted);
  for (const StringRef Name : Sorted)
    mention(Name, Into);

  const ArrayRef<RawToken> Before = Text.before(Word.Begin);
  const ArrayRef<RawToken> After = Text.from(Word.End);
  const bool StartsStatement =
      Before.back().Is > Lexeme::Other || StringRef(";{}:)else").contains(Text.text(Before.back()));
  const bool IsLabel = !After.empty() && Text.text(After.front()) == ":" && StartsStatement;
  if (IsLabel || (Words.contains(":") && !Words.contains("?")) || Words.contains("case") ||
      Words.contains("default"))
    Into.Unique = "a label in text that the flags hide";
  for (const StringRef Storage : {"static", "thread_local", "_Thread_local", "__thread"})
    if (Words.contains(Storage))
      Into.Unique = "a static local in text that the flags hide";
  if (Words.contains("__COUNTER__"))
    Into.Unique = CounterReason;
}

void OwnText::readWord(const RawToken &Word, TextFacts &Into) const {
  const SourceLocation Where = Text.location(Word.Begin);
  const auto Found = All.seen().Invocations.find(Where);
  if (Found == All.seen().Invocations.end()) {
    if (!NamedInText.contains(Where) && !Text.isQualified(Word) &&
        !isKeyword(Text.text(Word), All.seen().PP))
      mention(Text.text(Word), Into);
    return;
  }
  const Invocation &Use = Found->second;
  if (Use.Counts)
    Into.Unique = CounterReason;
  Into.Does.Observable |= Use.GivesPragma;
  Into.HasLines |= Use.GivesPragma;
  // One argument may name a variable in one place and a member in another.
  for (const ExpandedName &Name : Use.Names)
    if (!Named.contains(Name.Where) &&
        (!Name.Qualified || NamedInText.contains(All.manager().getSpellingLoc(Name.Where))))
      mention(Name.Name->getName(), Into);
  if (!Use.Stringifies)
    return;
  for (const RawToken &Argument : Text.tokens({Word.End, All.endOfToken(Use.LastToken)}))
    if (Argument.Is == Lexeme::Word)
      mention(Text.text(Argument), Into);
}

Invocation OwnText::macrosIn(Span Part) const {
  const auto &Uses = All.seen().Invocations;
  Invocation Together;
  for (const auto &[Where, Use] : llvm::make_range(Uses.lower_bound(Text.location(Part.Begin)),
                                                   Uses.lower_bound(Text.location(Part.End)))) {
    Together.GivesTokens = true;
    Together.Stringifies |= Use.Stringifies;
    Together.Pastes |= Use.Pastes;
    Together.StaysWhole |= Use.StaysWhole;
  }
  return Together;
}

} // namespace loopwright::frontend
