#include "driver/GeneratedText.h"

#include "emit/Writer.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::driver {
namespace {

struct Word {
  llvm::StringRef Text;
  bool StartsLine = false;
};

std::vector<Word> wordsOf(const std::string &Text) {
  clang::LangOptions Language;
  Language.LineComment = Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.RawStringLiterals = true;
  clang::Lexer Lexer({}, Language, Text.data(), Text.data(), Text.data() + Text.size());
  Lexer.SetCommentRetentionState(true);
  std::vector<Word> Words;
  clang::Token Next;
  for (Lexer.LexFromRawLexer(Next); Next.isNot(clang::tok::eof); Lexer.LexFromRawLexer(Next))
    Words.push_back(
        {{Lexer.getBufferLocation() - Next.getLength(), Next.getLength()}, Next.isAtStartOfLine()});
  return Words;
}

bool startsWith(llvm::ArrayRef<Word> Words, std::initializer_list<llvm::StringRef> Wanted) {
  return std::ranges::equal(Words.take_front(Wanted.size()), Wanted, {}, &Word::Text);
}

/// How many words the directive of ours has that starts here; 0 if none does.
std::size_t directiveLength(llvm::ArrayRef<Word> Words) {
  if (startsWith(Words, {"#", "pragma", "loopwright"}))
    return 1 + Words.drop_front().take_until([](const Word &W) { return W.StartsLine; }).size();
  if (startsWith(Words, {"_Pragma", "("}) && Words.size() > 3 && Words[3].Text == ")")
    return Words[2].Text.ltrim("\" \t").starts_with("loopwright ") ? 4 : 0;
  llvm::StringRef Comment = Words.front().Text;
  const bool IsComment = Comment.consume_front("//") || Comment.consume_front("/*");
  return IsComment && Comment.ltrim().starts_with("loopwright:") ? 1 : 0;
}

/// The quoted file name that is asked for here, if any.
llvm::StringRef includedName(llvm::ArrayRef<Word> Words) {
  const bool NamesFile = startsWith(Words, {"#", "include"}) || startsWith(Words, {"#", "embed"}) ||
                         startsWith(Words, {"__has_include", "("});
  llvm::StringRef Name = NamesFile && Words.size() > 2 ? Words[2].Text : "";
  return Name.consume_front("\"") && Name.consume_back("\"") ? Name : "";
}

/// A compiler that skips an `#if` arm skips its `#line` too, but counts the lines that a rewrite
/// has added to it. So the lines after such an arm are numbered again.
Edits withMarkersAfterArms(const File &Source) {
  const llvm::StringRef Text = Source.Original;
  const std::vector<Word> Words = wordsOf(Source.Original);
  const auto OffsetOf = [&](const char *At) { return static_cast<unsigned>(At - Text.data()); };
  Edits All = Source.Changes;
  std::vector<unsigned> OpenGroups;
  unsigned Counted = 0;
  unsigned Line = 1;
  for (llvm::ArrayRef<Word> Left = Words; Left.size() > 1; Left = Left.drop_front()) {
    if (!Left[0].StartsLine || Left[0].Text != "#")
      continue;
    const llvm::StringRef Name = Left[1].Text;
    const unsigned Offset = OffsetOf(Name.data());
    // From here on the user's own numbering holds.
    if (Name == "line" || llvm::isDigit(Name.front()))
      break;
    if (Name.starts_with("if"))
      OpenGroups.push_back(Offset);
    if (OpenGroups.empty() || !(Name.starts_with("el") || Name == "endif"))
      continue;
    const auto After = Source.Changes.lower_bound({Offset});
    const bool IsDisturbed = After != Source.Changes.begin() && std::prev(After)->End < Offset &&
                             std::prev(After)->Begin > OpenGroups.back();
    if (Name == "endif")
      OpenGroups.pop_back();
    const auto *Next = llvm::find_if(Left.drop_front(), [](const Word &W) { return W.StartsLine; });
    if (!IsDisturbed || Next == Left.end())
      continue;
    const unsigned End = OffsetOf(Next[-1].Text.end());
    const unsigned Start =
        End + static_cast<unsigned>(Text.substr(End).split('\n').first.size()) + 1;
    if (Start > OffsetOf(Next->Text.data()))
      continue;
    Line += Text.slice(Counted, Start).count('\n');
    Counted = Start;
    All.insert({Start, Start, emit::lineMarker(Line, Source.Name) + Text.detectEOL().str()});
  }
  return All;
}

} // namespace

std::string lineEndsOf(llvm::StringRef Text) {
  std::string Ends;
  std::ranges::copy_if(Text, std::back_inserter(Ends),
                       [](char C) { return C == '\r' || C == '\n'; });
  return Ends;
}

std::string generatedText(const File &Source, IncludeMap Map, bool LineMarkers) {
  const std::string Text =
      applyEdits(Source.Original, LineMarkers ? withMarkersAfterArms(Source) : Source.Changes);
  const std::vector<Word> Words = wordsOf(Text);
  Edits Cleanup;
  const auto Replace = [&](llvm::StringRef Part, std::string With) {
    const auto Begin = static_cast<unsigned>(Part.data() - Text.data());
    Cleanup.insert({Begin, Begin + static_cast<unsigned>(Part.size()), std::move(With)});
  };
  for (llvm::ArrayRef<Word> Left = Words; !Left.empty();) {
    const std::size_t Length = directiveLength(Left);
    if (Length != 0) {
      const char *Begin = Left.front().Text.begin();
      const llvm::StringRef Directive(Begin, Left[Length - 1].Text.end() - Begin);
      // Within a comment, line ends cannot end the `#define` that the directive may be part of.
      const std::string Ends = lineEndsOf(Directive.rtrim("\r"));
      Replace(Directive.rtrim("\r"), !Ends.empty()             ? "/*" + Ends + "*/"
                                     : Left.front().StartsLine ? ""
                                                               : " ");
    } else if (const llvm::StringRef Name = includedName(Left); !Name.empty()) {
      Replace(Name, Map(Name));
    }
    Left = Left.drop_front(std::max<std::size_t>(Length, 1));
  }
  const std::string Clean = applyEdits(Text, Cleanup);
  return LineMarkers ? withLeadingMarker(Clean, Source.Name) : Clean;
}

std::string withLeadingMarker(llvm::StringRef Text, llvm::StringRef Name) {
  static constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";
  const std::string Mark = Text.consume_front(ByteOrderMark) ? ByteOrderMark.str() : "";
  return Mark + emit::lineMarker(1, Name) + Text.detectEOL().str() + Text.str();
}

} // namespace loopwright::driver
