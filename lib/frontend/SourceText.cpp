#include "frontend/SourceText.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

SourceText::SourceText(const Recorder &Seen, FileID File)
    : Language(Seen.PP.getLangOpts()), File(File) {
  const SourceManager &SM = Seen.PP.getSourceManager();
  Start = SM.getLocForStartOfFile(File);
  Text = SM.getBufferData(File);
  LineStarts = {Text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
  for (unsigned Offset = 0; Offset < Text.size(); ++Offset)
    if (isVerticalWhitespace(Text[Offset]))
      LineStarts.push_back(Offset + 1);
  lex();
  if (const auto Skipped = Seen.Skipped.find(File); Skipped != Seen.Skipped.end())
    for (const SourceRange &Range : Skipped->second)
      hide({SM.getFileOffset(Range.getBegin()), SM.getFileOffset(Range.getEnd())});
}

void SourceText::lex() {
  Lexer Raw(Start, Language, Text.begin(), Text.begin(), Text.end());
  Raw.SetCommentRetentionState(true);
  std::optional<Span> Line;
  bool FirstOfLine = true;
  while (true) {
    Token Next;
    Raw.LexFromRawLexer(Next);
    if (Line && (Next.is(tok::eof) || Next.isAtStartOfLine()))
      addLine(*std::exchange(Line, std::nullopt));
    if (Next.is(tok::eof))
      return;
    const unsigned Begin = Next.getLocation().getRawEncoding() - Start.getRawEncoding();
    const Span Whole{Begin, Begin + Next.getLength()};
    FirstOfLine |= Next.isAtStartOfLine();
    if (Line)
      Line->End = Whole.End;
    else if (FirstOfLine && Next.is(tok::hash))
      Line = Whole;
    else if (Next.is(tok::comment))
      Tokens.push_back({Whole, Lexeme::Comment, false, OpenGroup});
    else
      Tokens.push_back(
          {Whole, Next.is(tok::raw_identifier) ? Lexeme::Word : Lexeme::Other, false, OpenGroup});
    FirstOfLine &= Next.is(tok::comment);
  }
}

void SourceText::addLine(Span Line) {
  const PlainLine Plain = readPlainLine(Text.substr(Line.Begin), Language);
  const std::vector<StringRef> Words = wordsOf(Plain.Text);
  const StringRef Name = Words.empty() ? "" : Words.front();
  RawToken Added{Line, Name == "pragma" ? Lexeme::Pragma : Lexeme::OtherLine, false, OpenGroup};
  if (Name.starts_with("if")) {
    Groups.push_back({{Line.Begin, static_cast<unsigned>(Text.size())}, OpenGroup});
    Added.Is = Lexeme::If;
    Added.Group = OpenGroup = static_cast<int>(Groups.size()) - 1;
  } else if (Name.starts_with("el") && OpenGroup >= 0) {
    Added.Is = Lexeme::Else;
    Groups[OpenGroup].HasElse |= Name == "else";
  } else if (Name == "endif" && OpenGroup >= 0) {
    Added.Is = Lexeme::Endif;
    Groups[OpenGroup].End = Line.End;
    OpenGroup = Groups[OpenGroup].Parent;
  }
  Tokens.push_back(Added);
}

void SourceText::hide(Span Part) {
  for (const RawToken &Token : tokens(Part))
    Tokens[&Token - Tokens.data()].Hidden = !Token.isConditional();
}

ArrayRef<RawToken> SourceText::tokens(Span Part) const {
  const auto At = [&](unsigned Offset) {
    return std::partition_point(Tokens.data(), Tokens.data() + Tokens.size(),
                                [&](const RawToken &Token) { return Token.Begin < Offset; });
  };
  return {At(Part.Begin), At(std::max(Part.Begin, Part.End))};
}

PlainLine SourceText::pragmaOf(const RawToken &Token) const {
  if (Token.Is == Lexeme::Comment)
    return readComment(text(Token));
  if (Token.Is != Lexeme::Pragma)
    return {};
  const PlainLine Whole = readPlainLine(Text.substr(Token.Begin), Language);
  if (Whole.Starts.size() < 3)
    return {};
  return readPlainLine(Text.substr(Token.Begin + Whole.Starts[2].second), Language);
}

unsigned SourceText::endOfParentheses(unsigned Offset) const {
  int Open = 0;
  for (const RawToken &Next : from(Offset)) {
    Open += static_cast<int>(text(Next) == "(");
    if (Open == 0)
      break;
    if (text(Next) == ")" && --Open == 0)
      return Next.End;
  }
  return Offset;
}

bool SourceText::isQualified(const RawToken &Word) const {
  const StringRef Previous = &Word == Tokens.data() ? "" : text(*(&Word - 1));
  return Previous == "." || Previous == "->" || Previous == "::";
}

unsigned SourceText::lineStart(unsigned Offset) const {
  return *(std::upper_bound(LineStarts.begin() + 1, LineStarts.end(), Offset) - 1);
}

StringRef SourceText::indentAt(unsigned Offset) const {
  return Text.substr(lineStart(Offset)).take_while(isHorizontalWhitespace);
}

Span SourceText::withBlanks(Span Part) const {
  StringRef After = Text.substr(Part.End).ltrim(" \t");
  const unsigned Line = lineStart(Part.Begin);
  if (Text.slice(Line, Part.Begin).ltrim().empty() &&
      (After.consume_front("\r\n") || After.consume_front("\n") || After.empty()))
    Part.Begin = Line;
  return {Part.Begin, static_cast<unsigned>(Text.size() - After.size())};
}

std::vector<StringRef> wordsOf(StringRef Text) {
  const auto InWord = [](char C) { return isAsciiIdentifierContinue(C, true) || !isASCII(C); };
  std::vector<StringRef> Words;
  while (!(Text = Text.drop_until(InWord)).empty()) {
    const StringRef Word = Text.take_while(InWord);
    if (!isDigit(Word.front()))
      Words.push_back(Word);
    Text = Text.drop_front(Word.size());
  }
  return Words;
}

} // namespace loopwright::frontend
