// Reads the pragmas before a statement, from the statement upward.
#include "frontend/Sources.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::frontend {

using directive::Binding;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {

struct Entry {
  Span Written;
  directive::Pragma Meaning;
  /// Null if it is hidden.
  const SeenPragma *Seen = nullptr;
};

/// A comment, a pragma, a macro that gives only pragmas, or an `#if` group of these.
struct Item {
  Span Whole;
  std::vector<Entry> Pragmas = {};
  bool IsGroup = false;
};

class Reader {
public:
  Reader(const Sources &All, const SourceText &Text) : All(All), Text(Text) {}

  std::optional<Item> itemBefore(unsigned Offset) const {
    const ArrayRef<RawToken> Tokens = Text.before(Offset);
    if (Tokens.empty())
      return std::nullopt;
    const RawToken &Last = Tokens.back();
    if (Last.Is == Lexeme::Endif)
      return group(Text.group(Last.Group));
    if (Last.Is == Lexeme::Comment || Last.Is == Lexeme::Pragma)
      return Item{Last, entriesAt(Last)};
    const std::optional<Span> Wrapper = wrapperEndingAt(Last);
    if (!Wrapper)
      return std::nullopt;
    return Item{*Wrapper, entriesAt(*Wrapper)};
  }

  bool isTaken(const Entry &One) const { return One.Seen && All.takes(One.Meaning); }

  /// Hidden directives of our own go too, as no compiler knows them.
  bool isRemoved(const Entry &One) const { return isTaken(One) || One.Meaning.Own; }

  /// The item's lines with only the pragmas that Keeps gives a text for; empty if none is left.
  std::string rewrite(const Item &From,
                      llvm::function_ref<std::string(const Entry &)> Keeps) const {
    std::string Lines;
    bool Any = false;
    unsigned Done = From.Whole.Begin;
    for (const Entry &One : From.Pragmas) {
      const std::string Kept = Keeps(One);
      Any |= !Kept.empty();
      const Span Old = Kept.empty() && From.IsGroup ? Text.withBlanks(One.Written) : One.Written;
      Lines += Text.text({Done, Old.Begin});
      Lines += Done > Old.Begin && !Lines.empty() && !Kept.empty() ? "\n" + Kept : Kept;
      Done = Old.End;
    }
    return Any ? Lines + Text.text({Done, From.Whole.End}).str() : "";
  }

  /// A pragma's text without the others that its macro gives.
  std::string alone(const Entry &One) const {
    if (One.Seen && All.seen().PragmasAt.count(One.Seen->Where) > 1)
      return "#pragma " + One.Seen->Line.Text;
    return Text.text(One.Written).str();
  }

private:
  std::vector<Entry> entriesAt(Span Written) const {
    std::vector<Entry> Found;
    const auto [First, Last] = All.seen().PragmasAt.equal_range(Text.location(Written.Begin));
    for (const auto &[Where, Seen] : llvm::make_range(First, Last))
      Found.push_back({Written, Seen->Meaning, Seen});
    return Found;
  }

  std::optional<Span> wrapperEndingAt(const RawToken &Last) const {
    const auto &Pragmas = All.seen().PragmasAt;
    const auto Next = Pragmas.upper_bound(Text.location(Last.Begin));
    if (!Last.isCode() || Next == Pragmas.begin() || std::prev(Next)->first < Text.location(0))
      return std::nullopt;
    const auto Nearest = std::prev(Next);
    const Span Written = All.spanOf(Text, Nearest->first);
    return Written.End == Last.End ? std::optional(Written) : std::nullopt;
  }

  /// A hidden `_Pragma("...")`, or a macro that gives one.
  std::optional<Entry> hiddenOperator(ArrayRef<RawToken> Tokens) const {
    const RawToken &Name = Tokens.front();
    llvm::StringSet<> Words;
    if (Name.Is == Lexeme::Word)
      All.addWithExpansion(Text.text(Name), Text.location(Name.Begin), Words);
    if (!Words.contains("_Pragma"))
      return std::nullopt;
    const Span Written{Name.Begin, Text.endOfParentheses(Name.End)};
    const StringRef Argument = Text.text({Name.End, Written.End})
                                   .trim()
                                   .drop_back(Written.End > Name.End ? 1 : 0)
                                   .ltrim("( \"")
                                   .rtrim(" \"");
    if (Text.text(Name) == "_Pragma")
      return Entry{Written, directive::readPragma(Argument)};
    return Entry{Written,
                 directive::guessPragma((Words.contains("omp") ? "omp " : "") + Argument.str())};
  }

  std::optional<Item> group(Span Whole) const {
    Item Found{Whole, {}, true};
    unsigned Done = 0;
    for (const RawToken &Token : Text.tokens(Whole)) {
      if (Token.isConditional() || Token.Begin < Done)
        continue;
      std::vector<Entry> Entries;
      if (!Token.Hidden)
        Entries = entriesAt(All.spanOf(Text, Text.location(Token.Begin)));
      else if (const PlainLine Line = Text.pragmaOf(Token); !Line.Text.empty())
        Entries = {{Token, directive::readPragma(Line.Text)}};
      else if (std::optional<Entry> Operator = hiddenOperator(Text.from(Token.Begin)))
        Entries = {*Operator};
      llvm::erase_if(Entries, [&](const Entry &One) { return One.Written.Begin != Token.Begin; });
      if (Entries.empty() && Token.Is != Lexeme::Comment)
        return std::nullopt;
      Done = Entries.empty() ? Token.End : Entries.front().Written.End;
      llvm::append_range(Found.Pragmas, Entries);
    }
    return Found.Pragmas.empty() ? std::nullopt : std::optional(Found);
  }

  const Sources &All;
  const SourceText &Text;
};

bool has(const Item &From, Binding Binds) {
  return llvm::any_of(From.Pragmas, [&](const Entry &One) { return One.Meaning.Binds == Binds; });
}

void addTo(Preamble &Read, const Item &Next, const Reader &Lines) {
  if (Next.Pragmas.empty())
    return Read.Comments.push_back(Next.Whole);
  std::string Left = Lines.rewrite(Next, [&](const Entry &One) {
    if (!Lines.isRemoved(One))
      return Lines.alone(One);
    return One.Meaning.Rest.empty() ? "" : "#pragma " + One.Meaning.Rest;
  });
  if (!Left.empty())
    Read.OtherPragmas.push_back(std::move(Left));
  for (const Entry &One : Next.Pragmas) {
    Read.LeavesLoop |= One.Meaning.LeavesLoop;
    if (!Lines.isTaken(One)) {
      Read.OwnedLoops = std::max(Read.OwnedLoops, One.Meaning.OwnedLoops);
      continue;
    }
    // The other hints stay anyway, and Clang takes none twice.
    std::string Source = Lines.alone(One);
    if (!One.Meaning.Rest.empty()) {
      const StringRef Count = StringRef(One.Meaning.Clauses).drop_front(StringRef("unroll").size());
      Source =
          (Count == "(full)" ? "#pragma clang loop unroll" : "#pragma clang loop unroll_count") +
          Count.str();
    }
    Read.Directives.push_back({One.Seen, Lines.rewrite(Next, [&](const Entry &Other) {
                                 return &Other == &One ? Source : "";
                               })});
  }
}

} // namespace

Preamble Sources::preamble(const SourceText &Text, unsigned Offset, bool IsLoop) const {
  const Reader Lines(*this, Text);
  const auto Belongs = [&](const Item &Next) {
    if (IsLoop)
      return has(Next, Binding::Loop) || llvm::any_of(Next.Pragmas, [&](const Entry &One) {
               return Lines.isTaken(One) && One.Meaning.Binds == Binding::LoopSequence;
             });
    return has(Next, Binding::LoopSequence) &&
           llvm::any_of(Next.Pragmas, [&](const Entry &One) { return Lines.isTaken(One); });
  };

  Preamble Read{Offset, Offset};
  std::vector<Item> Items;
  std::size_t Own = 0;
  bool Closed = false;
  while (std::optional<Item> Next = Lines.itemBefore(Offset)) {
    Offset = Next->Whole.Begin;
    Items.push_back(*Next);
    if (Next->Pragmas.empty())
      continue;
    if (!Closed && Belongs(*Next)) {
      Own = Items.size();
      Read.Begin = Read.ConstructBegin = Offset;
      continue;
    }
    Closed = true;
    if (!has(*Next, Binding::Statement) && !has(*Next, Binding::Loop) &&
        !has(*Next, Binding::LoopSequence))
      break;
    Read.ConstructBegin = Offset;
  }
  for (const Item &Next : llvm::reverse(ArrayRef(Items).take_front(Own)))
    addTo(Read, Next, Lines);
  return Read;
}

} // namespace loopwright::frontend
