#include "oracle/Source.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::oracle {

llvm::ArrayRef<Span> Source::tokens(Span Part) const {
  const llvm::ArrayRef<Span> All = Parsed.Tokens;
  const auto From = [&](unsigned Offset) {
    return llvm::partition_point(All, [&](Span Token) { return Token.Begin < Offset; });
  };
  return {From(Part.Begin), From(std::max(Part.Begin, Part.End))};
}

std::string Source::spelling(Span Part) const {
  std::string Result = " ";
  for (const Span Token : tokens(Part))
    Result.append(text(Token)).push_back(' ');
  return Result;
}

unsigned Source::lineAt(unsigned Offset) const { return 1 + text({0, Offset}).count('\n'); }

const Function *Source::find(const std::string &Key) const {
  const auto Found =
      llvm::find_if(Parsed.Functions, [&](const Function &Each) { return Each.Key == Key; });
  return Found == Parsed.Functions.end() ? nullptr : &*Found;
}

std::string Source::externalDefinitions() const {
  std::string Emitted = "\n";
  for (const Function &Each : Parsed.Functions)
    if (Each.InlineOnly)
      Emitted += "extern __typeof__(" + Each.Name + ") " + Each.Name + ";\n";
  return Emitted;
}

std::string Source::render(Span Part, bool Probed, const Insertions &More) const {
  std::string Base = Text;
  Insertions All = More;
  if (Probed) {
    All.insert(Probes.begin(), Probes.end());
    for (const Span Pragma : Parsed.LoopPragmas)
      std::replace_if(
          Base.begin() + Pragma.Begin, Base.begin() + Pragma.End,
          [](char Each) { return Each != '\n'; }, ' ');
  }
  std::string Result;
  unsigned Done = Part.Begin;
  for (const auto &[Offset, Added] : All) {
    if (Offset < Part.Begin || Offset > Part.End || (Offset == Part.End && Offset < Text.size()))
      continue;
    Result.append(Base, Done, Offset - Done).append(Added);
    Done = Offset;
  }
  return Result.append(Base, Done, Part.End - Done);
}

std::string withoutByteOrderMark(llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text.str();
}

const Statement &unbraced(const Statement &Outer) {
  const bool Wraps = Outer.Is == Statement::Kind::Block && Outer.Children.size() == 1;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the tree outlives the result.
  return Wraps ? unbraced(Outer.Children[0]) : Outer;
}

} // namespace loopwright::oracle
