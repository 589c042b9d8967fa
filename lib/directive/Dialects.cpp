#include "directive/Dialects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>
#include <optional>

namespace loopwright::directive {

using llvm::StringRef;

namespace {

/// `name`, `name(argument)` or `name=argument`.
struct Item {
  StringRef Name;
  StringRef Argument;
  StringRef Whole;
};
using Items = std::vector<Item>;

StringRef takeWord(StringRef &Text) {
  Text = Text.ltrim();
  const StringRef Word = Text.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  Text = Text.drop_front(Word.size()).ltrim();
  return Word;
}

/// The text within the parentheses that Text starts with.
StringRef takeParenthesized(StringRef &Text) {
  std::size_t End = 0;
  for (int Depth = 0; End < Text.size(); ++End) {
    Depth += static_cast<int>(Text[End] == '(') - static_cast<int>(Text[End] == ')');
    if (Depth == 0)
      break;
  }
  const StringRef Inside = Text.slice(1, End).trim();
  Text = Text.substr(End + 1);
  return Inside;
}

Items itemsOf(StringRef Text) {
  Items Found;
  while (!(Text = Text.ltrim(" \t,")).empty()) {
    const StringRef From = Text;
    const StringRef Name = takeWord(Text);
    StringRef Argument;
    if (Text.starts_with("("))
      Argument = takeParenthesized(Text);
    else if (Text.consume_front("=")) {
      Text = Text.ltrim();
      Argument = Text.starts_with("(") ? takeParenthesized(Text) : takeWord(Text);
    } else if (Name.empty())
      Text = Text.drop_front();
    Found.push_back({Name, Argument, From.drop_back(Text.size()).rtrim()});
  }
  return Found;
}

std::optional<StringRef> argumentOf(const Items &All, StringRef Name) {
  for (const Item &One : All)
    if (One.Name.equals_insensitive(Name))
      return One.Argument;
  return std::nullopt;
}

bool isOneOf(StringRef Word, std::initializer_list<StringRef> Words) {
  return llvm::is_contained(Words, Word);
}

Pragma counted(StringRef Clause, StringRef Count) {
  Count = Count.trim();
  if (StringRef After = Count; After.starts_with("("))
    if (const StringRef Inside = takeParenthesized(After); After.empty())
      Count = Inside;
  if (unsigned Value = 0; !Count.getAsInteger(0, Value) && Value <= 1)
    return {.LeavesLoop = true};
  return {.Clauses = (Clause + "(" + Count + ")").str()};
}

Pragma fullWherePossible() { return {.Clauses = "unroll(full)", .Optional = true}; }

Pragma readClangLoop(const Items &Hints) {
  Pragma Read;
  std::string Others;
  for (const Item &Hint : Hints) {
    if (Hint.Name == "unroll_count")
      Read = counted("unroll", Hint.Argument);
    else if (Hint.Name == "unroll" && Hint.Argument == "full")
      Read = counted("unroll", "full");
    else if (Hint.Name == "unroll" && Hint.Argument == "disable")
      Read = {.LeavesLoop = true};
    else
      Others += " " + Hint.Whole.str();
  }
  if (!Others.empty())
    Read.Rest = "clang loop" + Others;
  return Read;
}

Pragma readHls(const Items &All) {
  Pragma Read;
  if (!All.empty() && All.front().Name.equals_insensitive("unroll")) {
    const StringRef Off = argumentOf(All, "off").value_or("false");
    Read =
        counted("unroll",
                Off.equals_insensitive("false") ? argumentOf(All, "factor").value_or("full") : "1");
  }
  Read.Binds = Binding::EnclosingLoop;
  return Read;
}

/// The levels that a loop construct of OpenMP or OpenACC covers.
unsigned depthOf(const Items &All) {
  unsigned Depth = 1;
  for (const Item &One : All) {
    unsigned Levels = 1;
    if (isOneOf(One.Name, {"sizes", "tile", "permutation"}))
      Levels = One.Argument.count(',') + 1;
    else if (One.Name == "interchange")
      Levels = 2;
    else if (isOneOf(One.Name, {"collapse", "ordered"}) && !One.Argument.empty() &&
             One.Argument.getAsInteger(0, Levels))
      Levels = std::numeric_limits<unsigned>::max();
    Depth = std::max(Depth, Levels);
  }
  return Depth;
}

Pragma readInterchange(const Items &All) {
  Pragma Read{.Clauses = "interchange"};
  if (const std::optional<StringRef> Order = argumentOf(All, "permutation"))
    for (const StringRef Depth : llvm::split(*Order, ','))
      if (Depth.trim().getAsInteger(0, Read.Permutation.emplace_back()))
        return {};
  return Read;
}

Pragma readTransformation(const Items &All) {
  const StringRef Name = All.front().Name;
  if (argumentOf(All, "apply") || argumentOf(All, "looprange"))
    return {};
  if (Name == "unroll") {
    if (const std::optional<StringRef> Count = argumentOf(All, "partial"))
      return counted("unroll", Count->empty() ? "4" : *Count);
    return argumentOf(All, "full") ? counted("unroll", "full") : fullWherePossible();
  }
  if (Name == "tile")
    return {.Clauses = ("tile(" + argumentOf(All, "sizes").value_or("") + ")").str()};
  if (Name == "interchange")
    return readInterchange(All);
  if (Name == "fuse")
    return {.Binds = Binding::LoopSequence, .Clauses = "fuse"};
  return Name == "reverse" ? Pragma{.Clauses = "reverse"} : Pragma{};
}

Pragma readConstruct(const Items &All, bool OpenMP) {
  if (All.empty() || isOneOf(All.front().Name, {"barrier", "taskwait", "taskyield", "flush",
                                                "declare", "threadprivate", "wait", "update"}))
    return {.Binds = Binding::Nothing};
  const bool Transforms = OpenMP && isOneOf(All.front().Name, {"unroll", "tile", "stripe", "split",
                                                               "interchange", "reverse", "fuse"});
  const bool Shares = All.front().Name != "ordered" && llvm::any_of(All, [](const Item &One) {
                        return isOneOf(One.Name, {"for", "simd", "taskloop", "distribute", "loop"});
                      });
  if (!Transforms && !Shares)
    return {.Binds = Binding::Statement};
  Pragma Read = Transforms ? readTransformation(All) : Pragma{};
  Read.OwnedLoops = depthOf(All);
  return Read;
}

} // namespace

Pragma readPragma(StringRef Text) {
  const StringRef First = takeWord(Text);
  if (First == "loopwright")
    return {.Own = true, .Clauses = Text.str()};
  if (First == "unroll")
    return Text.empty() ? fullWherePossible() : counted("unroll", Text);
  if (First == "unroll_and_jam")
    return Text.empty() ? Pragma{} : counted("jam", Text);
  if (isOneOf(First, {"nounroll", "nounroll_and_jam"}))
    return {.LeavesLoop = true};
  if (First.equals_insensitive("HLS"))
    return readHls(itemsOf(Text));
  if (isOneOf(First, {"omp", "acc"}))
    return readConstruct(itemsOf(Text), First == "omp");
  if (isOneOf(First, {"GCC", "clang"})) {
    const StringRef Second = takeWord(Text);
    if (Second == "unroll" && !Text.empty())
      return counted("unroll", Text);
    if (Second == "loop")
      return readClangLoop(itemsOf(Text));
    return {.Binds = isOneOf(Second, {"ivdep", "novector"}) ? Binding::Loop : Binding::Nothing};
  }
  const bool Alone =
      isOneOf(First, {"STDC", "message", "warning", "region", "endregion", "scop", "endscop",
                      "mark", "once", "pack", "push_macro", "pop_macro", "float_control",
                      "diag_suppress", "diag_default", "nv_diag_suppress", "nv_diag_default"});
  return {.Binds = Alone ? Binding::Nothing : Binding::Loop};
}

Pragma guessPragma(StringRef Words) {
  const std::size_t Construct = std::min(Words.find("omp "), Words.find("acc "));
  if (Construct == StringRef::npos) {
    const bool Alone =
        Words.contains("diagnostic") || Words.contains("warning") || Words.contains("message");
    return {.Binds = Alone ? Binding::Nothing : Binding::Loop};
  }
  const Pragma Read = readPragma(Words.substr(Construct));
  return {.Binds = Read.Binds, .OwnedLoops = Read.OwnedLoops};
}

} // namespace loopwright::directive
