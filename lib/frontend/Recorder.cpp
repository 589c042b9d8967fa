#include "frontend/Recorder.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

class Listener : public PPCallbacks, public CommentHandler {
public:
  explicit Listener(std::shared_ptr<Recorder> Into)
      : Seen(std::move(Into)), SM(Seen->PP.getSourceManager()) {}

  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind Kind,
                   FileID) override {
    InSystemHeader = SrcMgr::isSystem(Kind);
  }

  void PragmaDirective(SourceLocation Where, PragmaIntroducerKind Introducer) override {
    if (InSystemHeader)
      return;
    const SourceLocation InFile = SM.getExpansionLoc(Where);
    if (Introducer != PIK_HashPragma)
      Seen->Invocations[InFile].GivesPragma = true;
    if (Introducer == PIK___pragma)
      return;
    // It stands after `pragma`, or at the start of the string of a `_Pragma`.
    auto *Current = static_cast<Lexer *>(Seen->PP.getCurrentLexer());
    const char *Start = Current->getBufferLocation();
    const StringRef Source(Start, Current->getBuffer().end() - Start);
    add(readPlainLine(Source, Seen->PP.getLangOpts()), InFile,
        Introducer == PIK_HashPragma ? Current->getSourceLocation() : SourceLocation());
  }

  bool HandleComment(Preprocessor &, SourceRange Range) override {
    if (InSystemHeader || !Range.getBegin().isFileID())
      return false;
    const char *Start = SM.getCharacterData(Range.getBegin());
    PlainLine Line = readComment(StringRef(Start, SM.getCharacterData(Range.getEnd()) - Start));
    if (!Line.Text.empty() && !Seen->PP.isParsingIfOrElifDirective() &&
        !Seen->PragmasAt.contains(Range.getBegin()))
      add(std::move(Line), Range.getBegin(), Range.getBegin());
    return false;
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (InSystemHeader)
      return;
    const auto [File, Begin] = SM.getDecomposedLoc(Range.getBegin());
    Seen->Skipped[File].push_back(Range);
    const StringRef Whole = SM.getBufferData(File);
    const StringRef Hidden = Whole.take_front(SM.getFileOffset(Range.getEnd()));
    for (std::size_t At = Hidden.find("define", Begin); At != StringRef::npos;
         At = Hidden.find("define", At + 1)) {
      if (!Hidden.take_front(At).rtrim(" \t").ends_with("#"))
        continue;
      const PlainLine Line = readPlainLine(Whole.substr(At), Seen->PP.getLangOpts());
      if (Line.Starts.size() < 3)
        continue;
      const StringRef Definition = StringRef(Line.Text).substr(Line.Starts[2].first);
      if (Definition.contains_insensitive("pragma"))
        HiddenWrappers
            [StringRef(Line.Text).slice(Line.Starts[1].first, Line.Starts[2].first).rtrim()] +=
            Definition.str() + " ";
    }
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Definition, SourceRange Range,
                    const MacroArgs *) override {
    if (InSystemHeader)
      return;
    const MacroInfo &Macro = *Definition.getMacroInfo();
    Invocation &Use = Seen->Invocations[SM.getFileLoc(Name.getLocation())];
    Use.LastToken = std::max(Use.LastToken, SM.getFileLoc(Range.getEnd()));
    Use.Counts |= Name.getIdentifierInfo()->isStr("__COUNTER__");
    Use.StaysWhole |= Macro.isFunctionLike() && SM.isInSystemHeader(Macro.getDefinitionLoc());
    for (const Token &Part : Macro.tokens()) {
      Use.Stringifies |= Part.isOneOf(tok::hash, tok::hashat);
      Use.Pastes |= Part.is(tok::hashhash);
    }
    // A macro that is empty here may be a pragma for the compiler that builds the result.
    const auto Wrapper = HiddenWrappers.find(Name.getIdentifierInfo()->getName());
    if (!Macro.tokens_empty() || Wrapper == HiddenWrappers.end())
      return;
    const StringRef Written =
        Lexer::getSourceText(SM.getExpansionRange(Range), SM, Seen->PP.getLangOpts());
    const SourceLocation Where = SM.getExpansionLoc(Name.getLocation());
    Seen->Invocations[Where].GivesPragma = true;
    add({{}, directive::guessPragma(Wrapper->second + Written.split('(').second.str()), Where});
  }

  void watch(const Token &Next) {
    if (Next.isAnnotation()) {
      // With OpenMP on, the words of a pragma come between two annotations.
      if (Next.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openacc))
        InPragma = true;
      if (Next.isOneOf(tok::annot_pragma_openmp_end, tok::annot_pragma_openacc_end))
        InPragma = false;
      return;
    }
    if (InPragma || InSystemHeader)
      return;
    const SourceLocation Where = Next.getLocation();
    settlePragmas(Where);
    if (Next.is(tok::semi) && Previous.isValid())
      Seen->SemicolonAfter[Previous] = Where;
    if (Next.is(tok::colon))
      Seen->BeforeColon[Where] = Previous;
    if (Where.isMacroID()) {
      Invocation &Use = Seen->Invocations[SM.getExpansionLoc(Where)];
      Use.GivesTokens = true;
      if (Next.is(tok::identifier) && Next.getIdentifierInfo()->hasMacroDefinition())
        if (const auto Nearest = Seen->Invocations.find(SM.getFileLoc(Where));
            Nearest != Seen->Invocations.end())
          Nearest->second.StaysWhole = true;
      if (Next.is(tok::identifier))
        Use.Names.push_back({Where, Next.getIdentifierInfo(), AfterQualifier});
    }
    Previous = Where;
    AfterQualifier = Next.isOneOf(tok::period, tok::arrow, tok::coloncolon);
  }

private:
  void add(PlainLine Line, SourceLocation Where, SourceLocation TextStart) {
    directive::Pragma Meaning = directive::readPragma(Line.Text);
    add({std::move(Line), std::move(Meaning), Where, TextStart});
  }

  void add(SeenPragma Pragma) {
    Seen->Pragmas.push_back(std::move(Pragma));
    Seen->PragmasAt.emplace(Seen->Pragmas.back().Where, &Seen->Pragmas.back());
  }

  void settlePragmas(SourceLocation Next) {
    for (; Settled < Seen->Pragmas.size(); ++Settled) {
      SeenPragma &Waiting = Seen->Pragmas[Settled];
      // A comment in a macro's argument is read before the first token of the expansion.
      if (Next.isMacroID() && SM.isBeforeInTranslationUnit(SM.getFileLoc(Next), Waiting.Where))
        return;
      Waiting.Next = Next;
    }
  }

  std::shared_ptr<Recorder> Seen;
  const SourceManager &SM;
  /// The definitions in hidden text that speak of pragmas, by the macro's name.
  llvm::StringMap<std::string> HiddenWrappers;
  std::size_t Settled = 0;
  SourceLocation Previous;
  bool AfterQualifier = false;
  bool InSystemHeader = false;
  bool InPragma = false;
};

void appendWithoutSplices(std::string &Text, StringRef Word) {
  while (!Word.empty()) {
    if (Word.consume_front("\\\n") || Word.consume_front("\\\r\n"))
      continue;
    Text += Word.front();
    Word = Word.drop_front();
  }
}

} // namespace

PlainLine readPlainLine(StringRef Source, const LangOptions &Language) {
  Lexer Raw(SourceLocation(), Language, Source.begin(), Source.begin(), Source.end());
  Raw.setParsingPreprocessorDirective(true);
  PlainLine Line;
  Token Word;
  for (Raw.LexFromRawLexer(Word); !Word.isOneOf(tok::eod, tok::eof); Raw.LexFromRawLexer(Word)) {
    const char *Start = Raw.getBufferLocation() - Word.getLength();
    if (Word.hasLeadingSpace() && !Line.Text.empty())
      Line.Text += ' ';
    Line.Starts.emplace_back(Line.Text.size(), Start - Source.begin());
    appendWithoutSplices(Line.Text, StringRef(Start, Word.getLength()));
  }
  return Line;
}

PlainLine readComment(StringRef Comment) {
  StringRef Text = Comment.drop_front(2).ltrim();
  if (!Text.consume_front("loopwright:") || Text.starts_with(":"))
    return {};
  if (Comment.starts_with("/*"))
    Text.consume_back("*/");
  PlainLine Line{"loopwright ", {}};
  Line.Starts.emplace_back(Line.Text.size(), Text.begin() - Comment.begin());
  for (const char C : Text.rtrim())
    Line.Text += isWhitespace(C) ? ' ' : C;
  return Line;
}

std::shared_ptr<Recorder> Recorder::attachedTo(Preprocessor &PP) {
  // No source can spell this name, so its slot is free to hold the recorder.
  IdentifierInfo &Slot = *PP.getIdentifierInfo("loopwright recorder");
  if (void *Attached = Slot.getFETokenInfo())
    return static_cast<Recorder *>(Attached)->shared_from_this();
  auto Seen = std::make_shared<Recorder>(PP);
  Slot.setFETokenInfo(Seen.get());
  auto Listens = std::make_unique<Listener>(Seen);
  PP.addCommentHandler(Listens.get());
  PP.setTokenWatcher([To = Listens.get()](const Token &Next) { To->watch(Next); });
  PP.addPPCallbacks(std::move(Listens));
  PP.AddPragmaHandler(new EmptyPragmaHandler("loopwright"));
  return Seen;
}

} // namespace loopwright::frontend
