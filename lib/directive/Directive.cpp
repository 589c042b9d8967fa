#include "directive/Directive.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace loopwright::directive {
namespace {

/// What one argument looks like.
enum class Form : std::uint8_t {
  None,
  Expression,
  /// An expression, with or without `counter:` before it.
  LoopExpression,
  Counter,
  /// A counter, with or without `:expression` after it.
  CounterFactor,
  RemainderWord,
};

constexpr unsigned Many = 64;

struct Syntax {
  ClauseKind Kind;
  llvm::StringLiteral Name;
  /// Whether it may stand without parentheses, and how many arguments it otherwise takes.
  bool Bare;
  unsigned Least;
  unsigned Most;
  Form First;
  Form Rest;
  llvm::StringLiteral Usage;
};

using enum Form;
using enum ClauseKind;

// clang-format off
constexpr auto Table = std::to_array<Syntax>({
  {Unroll,      "unroll",      false, 1, 1,    LoopExpression, None,           "unroll(N), unroll(j:N) or unroll(full)"},
  {Remainder,   "remainder",   false, 1, 2,    RemainderWord,  RemainderWord,  "remainder(epilog), remainder(prolog) or remainder(prolog, unrolled)"},
  {Peel,        "peel",        false, 1, 2,    LoopExpression, Expression,     "peel(N) or peel(N, M)"},
  {Split,       "split",       true,  1, 2,    LoopExpression, Expression,     "split, split(j) or split(LO, HI)"},
  {Unswitch,    "unswitch",    true,  0, 0,    None,           None,           "unswitch"},
  {Jam,         "jam",         false, 1, Many, LoopExpression, LoopExpression, "jam(N) or jam(i:N, j:M)"},
  {Interchange, "interchange", true,  2, Many, Counter,        Counter,        "interchange or interchange(i, k, j)"},
  {Tile,        "tile",        false, 1, Many, LoopExpression, LoopExpression, "tile(N, M) or tile(i:N, k:M)"},
  {Distribute,  "distribute",  true,  1, 1,    Counter,        None,           "distribute or distribute(j)"},
  {Fuse,        "fuse",        true,  0, 0,    None,           None,           "fuse"},
  {Reverse,     "reverse",     true,  1, 1,    Counter,        None,           "reverse or reverse(j)"},
  {Skew,        "skew",        false, 2, 2,    Counter,        CounterFactor,  "skew(j, i) or skew(j, i:N)"},
  {Pack,        "pack",        false, 1, Many, Expression,     Expression,     "pack(ARRAY)"},
  {Vectorize,   "vectorize",   true,  1, 1,    CounterFactor,  None,           "vectorize, vectorize(j) or vectorize(j:N)"},
  {Auto,        "auto",        true,  0, 0,    None,           None,           "auto"},
  {Assume,      "assume",      false, 1, Many, Expression,     Expression,     "assume(noalias), assume(independent) or assume(EXPR)"},
  {Reassociate, "reassociate", true,  1, 1,    Expression,     None,           "reassociate or reassociate(N)"},
});
// clang-format on

bool isNameCharacter(char C) { return llvm::isAlnum(C) || C == '_' || C == '$' || (C & 0x80) != 0; }

llvm::StringRef leadingName(llvm::StringRef Text) {
  return Text.empty() || llvm::isDigit(Text.front()) ? Text.take_front(0)
                                                     : Text.take_while(isNameCharacter);
}

class Parser {
public:
  explicit Parser(llvm::StringRef Text) : Whole(Text), Left(Text) {}

  std::vector<Clause> clauses() {
    std::vector<Clause> Parsed;
    do {
      Left = Left.ltrim();
      Parsed.push_back(clause());
      Left = Left.ltrim();
    } while (Left.consume_front(",") || !Left.empty());
    return Parsed;
  }

private:
  llvm::StringRef Whole;
  llvm::StringRef Left;

  [[noreturn]] void fail(llvm::StringRef At, const llvm::Twine &Message) const {
    throw SyntaxError{Message.str(), static_cast<std::size_t>(At.begin() - Whole.begin())};
  }

  const Syntax &lookUp(llvm::StringRef Name) const {
    if (Name.empty())
      fail(Left, "expected a clause, such as 'unroll(4)'");
    const auto Distance = [&](const Syntax &Row) { return Name.edit_distance(Row.Name); };
    const Syntax &Nearest = *std::ranges::min_element(Table, {}, Distance);
    if (Nearest.Name != Name)
      fail(Name,
           "unknown clause '" + Name + "'" +
               (Distance(Nearest) <= 2 ? "; did you mean '" + Nearest.Name.str() + "'?" : ""));
    return Nearest;
  }

  Clause clause() {
    const llvm::StringRef Name = leadingName(Left);
    const Syntax &Row = lookUp(Name);
    const std::string Hint = "; write " + Row.Usage.str();
    Left = Left.drop_front(Name.size()).ltrim();
    Clause Parsed = {Row.Kind};
    const llvm::StringRef Open = Left;
    if (!Left.consume_front("(")) {
      if (!Row.Bare)
        fail(Left, "expected '(' after '" + Name + "'" + Hint);
      return Parsed;
    }
    if (Row.Most == 0)
      fail(Open, "'" + Name + "' takes no arguments");
    do {
      const llvm::StringRef Text = argumentText(Open);
      if (Parsed.Arguments.size() == Row.Most)
        fail(Text, "too many arguments for '" + Name + "'" + Hint);
      Parsed.Arguments.push_back(
          argument(Text, Parsed.Arguments.empty() ? Row.First : Row.Rest, Hint));
      rejectRepetition(Parsed, Row, Text);
    } while (Left.consume_front(","));
    const Argument &First = Parsed.Arguments.front();
    const bool LacksUpperBound = Row.Kind == Split && Parsed.Arguments.size() == 1 &&
                                 (!First.Loop.empty() || leadingName(First.Text) != First.Text);
    if (Parsed.Arguments.size() < Row.Least || LacksUpperBound)
      fail(Left, "too few arguments for '" + Name + "'" + Hint);
    Left = Left.drop_front();
    return Parsed;
  }

  /// Reads up to the comma or parenthesis that ends an argument.
  llvm::StringRef argumentText(llvm::StringRef Open) {
    static constexpr llvm::StringLiteral Openers = "([{";
    static constexpr llvm::StringLiteral Closers = ")]}";
    const llvm::StringRef Start = Left.ltrim();
    std::string Awaited;
    for (Left = Start; !Left.empty(); skipToken()) {
      const char Next = Left.front();
      if (Awaited.empty() && (Next == ',' || Next == ')'))
        return Start.drop_back(Left.size()).rtrim();
      if (Openers.contains(Next)) {
        Awaited += Closers[Openers.find(Next)];
      } else if (Closers.contains(Next)) {
        if (!Awaited.ends_with(Next))
          fail(Left, "unbalanced '" + Left.take_front() + "'");
        Awaited.pop_back();
      }
    }
    fail(Open, "this '(' is not closed");
  }

  void skipToken() {
    const char First = Left.front();
    if (llvm::isDigit(First)) {
      Left = Left.drop_while([](char C) { return isNameCharacter(C) || C == '\''; });
    } else if (First == '"' || First == '\'') {
      std::size_t End = 1;
      while (End < Left.size() && Left[End] != First)
        End += Left[End] == '\\' ? 2 : 1;
      Left = Left.substr(End + 1);
    } else {
      Left = Left.drop_front(std::max<std::size_t>(leadingName(Left).size(), 1));
    }
  }

  Argument argument(llvm::StringRef Text, Form Wanted, const std::string &Hint) const {
    if (Text.empty())
      fail(Text, "expected an argument" + Hint);
    const llvm::StringRef Name = leadingName(Text);
    const llvm::StringRef After = Text.drop_front(Name.size()).ltrim();
    if (!Name.empty() && After.starts_with(":") &&
        (!After.starts_with("::") || After.starts_with(":::"))) {
      const llvm::StringRef Value = After.drop_front().ltrim();
      if (Wanted != LoopExpression && Wanted != CounterFactor)
        fail(After, "unexpected ':'" + Hint);
      if (Value.empty())
        fail(Value, "expected a value after '" + Name + ":'");
      return {Name.str(), Value.str()};
    }
    if ((Wanted == Counter || Wanted == CounterFactor) && Name != Text)
      fail(Text, "expected the name of a loop's counter" + Hint);
    if (Wanted == RemainderWord && !llvm::is_contained({"epilog", "prolog", "unrolled"}, Text))
      fail(Text, "expected 'epilog', 'prolog' or 'unrolled'");
    return {"", Text.str()};
  }

  /// Checks the clause's last argument against the earlier ones.
  void rejectRepetition(const Clause &Parsed, const Syntax &Row, llvm::StringRef At) const {
    const auto CounterOf = [&](const Argument &Named) {
      return Row.First == Counter && Named.Loop.empty() ? Named.Text : Named.Loop;
    };
    const Argument &Last = Parsed.Arguments.back();
    for (const Argument &Earlier : llvm::drop_end(Parsed.Arguments)) {
      if (!CounterOf(Last).empty() && CounterOf(Last) == CounterOf(Earlier))
        fail(At, "'" + Row.Name + "' names the loop '" + CounterOf(Last) + "' twice");
      if (Row.First == RemainderWord && (Last.Text == "unrolled") == (Earlier.Text == "unrolled"))
        fail(At, "'" + Last.Text + "' cannot follow '" + Earlier.Text + "'");
    }
  }
};

} // namespace

std::variant<std::vector<Clause>, SyntaxError> parseClauses(llvm::StringRef Text) {
  try {
    return Parser(Text).clauses();
  } catch (const SyntaxError &Error) {
    return Error;
  }
}

llvm::StringRef nameOf(ClauseKind Kind) {
  return std::ranges::find(Table, Kind, &Syntax::Kind)->Name;
}

std::string toString(const std::vector<Clause> &Clauses) {
  const auto ArgumentText = [](const Argument &Each) {
    return Each.Loop.empty() ? Each.Text : Each.Loop + ":" + Each.Text;
  };
  std::vector<std::string> Words;
  for (const Clause &Each : Clauses) {
    Words.emplace_back(nameOf(Each.Kind));
    if (!Each.Arguments.empty())
      Words.back() += "(" + llvm::join(llvm::map_range(Each.Arguments, ArgumentText), ", ") + ")";
  }
  return llvm::join(Words, " ");
}

} // namespace loopwright::directive
