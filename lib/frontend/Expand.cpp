#include "frontend/Expand.h"

#include "ir/Refusal.h"

#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

using Words = std::vector<Word>;

constexpr std::size_t MaxSteps = 100'000;
constexpr std::size_t MaxDepth = 200;

class Expander {
public:
  Expander(SourceLocation Where, Preprocessor &PP) : Where(Where), PP(PP) {}

  Words lex(const std::string &Text) const {
    Lexer Raw(SourceLocation(), PP.getLangOpts(), Text.data(), Text.data(),
              Text.data() + Text.size());
    Words All;
    Token Next;
    for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof); Raw.LexFromRawLexer(Next))
      All.push_back(
          {Next.getKind(), {Raw.getBufferLocation() - Next.getLength(), Next.getLength()}});
    return All;
  }

  Words expand(ArrayRef<Word> Rest) {
    if (++Depth > MaxDepth)
      throw ir::Refusal{ir::Reason::Malformed, "the macros in the argument nest too deeply"};
    Words Done;
    while (!Rest.empty()) {
      if (++Steps > MaxSteps)
        throw ir::Refusal{ir::Reason::Malformed, "the macros in the argument expand to too much"};
      const Word &Name = Rest.front();
      Rest = Rest.drop_front();
      const MacroInfo *Macro = macroOf(Name);
      if (!Macro || (Macro->isFunctionLike() && (Rest.empty() || Rest[0].Kind != tok::l_paren))) {
        Done.push_back(Name);
        continue;
      }
      const Words Body =
          substitute(*Macro, Macro->isFunctionLike() ? takeArguments(Rest, *Macro, Name)
                                                     : std::vector<Words>());
      Active.push_back(Macro);
      Words Expansion = expand(Body);
      Active.pop_back();
      if (Macro->isObjectLike() && !Expansion.empty()) {
        Expansion.front().Macro = Name.Text;
        Expansion.front().MacroLength = Expansion.size();
      }
      llvm::append_range(Done, Expansion);
    }
    --Depth;
    return Done;
  }

private:
  const MacroInfo *macroOf(const Word &Name) const {
    const MacroInfo *Macro =
        Name.Kind == tok::raw_identifier
            ? PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(Name.Text), Where).getMacroInfo()
            : nullptr;
    return !Macro || Macro->isBuiltinMacro() || llvm::is_contained(Active, Macro) ? nullptr : Macro;
  }

  static std::vector<Words> takeArguments(ArrayRef<Word> &Rest, const MacroInfo &Macro,
                                          const Word &Name) {
    std::vector<Words> Arguments(1);
    int Open = 1;
    for (Rest = Rest.drop_front(); !Rest.empty() && Open > 0; Rest = Rest.drop_front()) {
      const Word &Next = Rest.front();
      Open +=
          static_cast<int>(Next.Kind == tok::l_paren) - static_cast<int>(Next.Kind == tok::r_paren);
      const bool InLast = Macro.isVariadic() && Arguments.size() == Macro.getNumParams();
      if (Next.Kind == tok::comma && Open == 1 && !InLast)
        Arguments.emplace_back();
      else if (Open > 0)
        Arguments.back().push_back(Next);
    }
    if (Macro.isVariadic() && Arguments.size() + 1 == Macro.getNumParams())
      Arguments.emplace_back();
    if (Open > 0 || Arguments.size() != std::max(Macro.getNumParams(), 1U))
      throw ir::Refusal{ir::Reason::Malformed, "wrong arguments for the macro '" + Name.Text + "'"};
    return Arguments;
  }

  Words substitute(const MacroInfo &Macro, const std::vector<Words> &Arguments) {
    Words Body;
    const ArrayRef<Token> Parts = Macro.tokens();
    for (std::size_t I = 0; I < Parts.size(); ++I) {
      if (Parts[I].is(tok::hashhash))
        continue;
      const bool Pasted = I > 0 && Parts[I - 1].is(tok::hashhash);
      const bool Raw = Pasted || (I + 1 < Parts.size() && Parts[I + 1].is(tok::hashhash));
      const IdentifierInfo *Name = Parts[I].getIdentifierInfo();
      const int Index = Name ? Macro.getParameterNum(Name) : -1;
      Words Next = Index < 0 ? lex(PP.getSpelling(Parts[I]))
                             : (Raw ? Arguments[Index] : expand(Arguments[Index]));
      if (Pasted && !Body.empty() && !Next.empty()) {
        const Words Joined = lex(Body.back().Text + Next.front().Text);
        Body.pop_back();
        llvm::append_range(Body, Joined);
        Next.erase(Next.begin());
      }
      llvm::append_range(Body, Next);
    }
    return Body;
  }

  SourceLocation Where;
  Preprocessor &PP;
  std::vector<const MacroInfo *> Active;
  std::size_t Steps = 0;
  std::size_t Depth = 0;
};

} // namespace

std::vector<Word> expand(StringRef Text, SourceLocation Where, Preprocessor &PP) {
  Expander Macros(Where, PP);
  return Macros.expand(Macros.lex(Text.str()));
}

} // namespace loopwright::frontend
