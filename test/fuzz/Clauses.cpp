// Directives. The clauses' names are drawn before the nest, so that it can suit them.
#include "fuzz/Generator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::fuzz {

std::vector<std::string> allClauses() {
  return {"unroll", "peel",       "split", "unswitch", "jam",  "interchange", "tile",
          "fuse",   "distribute", "skew",  "reverse",  "pack", "vectorize",   "auto"};
}

bool Generator::wants(llvm::StringRef Clause) const { return llvm::is_contained(Clauses, Clause); }

void Generator::chooseClauses(Choices From) {
  // In this order a clause tends to leave a nest that the next can take.
  const std::vector<std::string> Order = {"fuse",        "distribute", "unswitch", "split", "skew",
                                          "interchange", "reverse",    "tile",     "pack",  "peel",
                                          "jam",         "vectorize",  "unroll"};
  std::vector<unsigned> Weights;
  for (const std::string &Name : Given.Clauses)
    Weights.push_back(llvm::is_contained({"auto", "jam", "vectorize", "split"}, Name) ? 3 : 1);
  Clauses = {Given.Clauses[From.weighted(Weights)]};
  for (unsigned More = wants("auto") ? 0 : From.weighted({12, 6, 2}); More > 0; --More)
    if (const std::string &Next = Given.Clauses[From.weighted(Weights)];
        Next != "auto" && Next != "fuse" && !wants(Next))
      Clauses.push_back(Next);
  if (wants("pack") && !wants("tile"))
    Clauses.emplace_back("tile");
  if (!From.percent(15) || wants("pack") || wants("fuse"))
    std::ranges::sort(Clauses, {},
                      [&](const std::string &Name) { return llvm::find(Order, Name); });
}

/// For a directive before the loop at this level of the spine.
std::string Generator::clause(Choices From, const std::string &Name, std::size_t Level) {
  const llvm::ArrayRef<Loop> Below = llvm::ArrayRef(Spine).drop_front(Level);
  const std::string &Outer = Below[0].Counter;
  const std::string &Second = Below[std::min<std::size_t>(1, Below.size() - 1)].Counter;
  const std::string Factor = From.word({"2", "4", "3", "8", "TAPS"});
  const std::string Other = From.word({"2", "4", "3"});
  const Loop &Any = Below[From.below(Below.size())];
  const unsigned Form = From.below(4);
  if (Name == "unroll") {
    if (Any.Over.Constant && Form > 1)
      return &Any == Below.begin() ? "unroll(full)" : text("unroll({0}:full)", Any.Counter);
    return text("unroll({0}{1})", Form == 1 ? Any.Counter + ":" : "", Factor) +
           From.word({"", "", " remainder(prolog)", " remainder(unrolled)",
                      " remainder(prolog, unrolled)"});
  }
  if (Name == "peel")
    return text("peel({0})", From.word({"1", "2", "1, 1", "0, 2", "3, 1"}));
  if (Name == "split" && Form == 1)
    return text("split({0}, {1} - {2})", Other, signedSize(Below[0].Over), From.below(4));
  if (Name == "jam" && Form == 1 && Below.size() > 2)
    return text("jam({0}:{1}, {2}:{3})", Outer, Other, Second, From.word({"2", "4"}));
  if (Name == "jam")
    return text("jam({0})", Factor);
  if (Name == "interchange" && Form > 1 && Below.size() > 2)
    return text(From.pick<const char *>({"interchange({0}, {2}, {1})", "interchange({2}, {0}, {1})",
                                         "interchange({1}, {2}, {0})"}),
                Outer, Second, Below[2].Counter);
  if (Name == "tile" && Form == 1 && !wants("pack"))
    return text("tile({0}:{1})", Any.Counter, Factor);
  if (Name == "tile")
    return text("tile({0}:{1}, {2}:{3})", Outer, Factor, Below.back().Counter,
                From.word({"4", "16", "5", "32"}));
  if (Name == "skew")
    return text("skew({0}, {1}{2})", Second, Outer, Form == 1 ? ":2" : "");
  if (Name == "pack") {
    const auto Input =
        llvm::find_if(Arrays, [](const Array &Candidate) { return !Candidate.Written; });
    return Input == Arrays.end() ? "" : text("pack({0})", Input->Name);
  }
  if (Name == "vectorize") {
    const Loop &Lanes = Form == 1 ? Any : Spine[std::clamp(Parallel - 1, Level, Spine.size() - 1)];
    return text("vectorize({0}{1})", Lanes.Counter, From.word({"", "", ":4", ":16", ":32"}));
  }
  return Name;
}

void Generator::placeDirectives(Choices From) {
  const bool NeedsNest = llvm::any_of(Clauses, [](const std::string &Name) {
    return llvm::is_contained({"jam", "interchange", "tile", "skew"}, Name);
  });
  const std::size_t Levels = wants("fuse") ? 1 : Spine.size() - (NeedsNest ? 1 : 0);
  const std::size_t Level = From.percent(30) ? From.below(Levels) : 0;
  std::vector<std::string> Words;
  for (const std::string &Name : Clauses)
    Words.push_back(clause(From.part(), Name, Level));
  if (From.percent(8)) {
    Words.emplace_back("assume(noalias)");
    MayOverlap = false;
  }
  const char *Form =
      From.weighted({8, 1}) == 0 ? "#pragma loopwright {0}\n" : "/* loopwright: {0} */\n";
  for (std::size_t At = 0; At < Spine.size(); ++At) {
    std::string Directive = At == Level ? text(Form, llvm::join(Words, " ")) : "";
    const bool Innermost = At > Level && At + 1 == Spine.size();
    if (Innermost && llvm::is_contained(Given.Clauses, "unroll") && From.percent(6))
      Directive = "#pragma GCC unroll 2\n";
    Text.replace(Text.find('$'), 2, Directive);
  }
}

} // namespace loopwright::fuzz
