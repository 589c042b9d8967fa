#include "directive/Scan.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace loopwright::directive {

std::vector<Written> scan(llvm::StringRef Text) {
  const llvm::Regex Start("(#[ \t]*pragma[ \t]+loopwright|_Pragma *\\( *\"loopwright|"
                          "/[/*][ \t]*loopwright:|/\\* Rewritten by loopwright with)[ \t]*");
  std::vector<Written> Found;
  llvm::SmallVector<llvm::StringRef> Match;
  unsigned Line = 1;
  for (llvm::StringRef Rest = Text; Start.match(Rest, &Match);) {
    Line += Rest.take_front(Match[0].begin() - Rest.begin()).count('\n');
    Rest = Text.substr(Match[0].end() - Text.begin());
    const llvm::StringRef Closer = Match[0].starts_with("/*")  ? "*/"
                                   : Match[0].starts_with("_") ? "\")"
                                                               : "";
    std::size_t End = Rest.find(Closer.empty() ? "\n" : Closer.take_front(Closer == "*/" ? 2 : 1));
    while (Closer.empty() && End < Rest.size() && Rest.take_front(End).rtrim('\r').ends_with("\\"))
      End = Rest.find('\n', End + 1);
    const llvm::StringRef Clauses =
        Rest.take_front(End).split("//").first.split("/*").first.rtrim(" \t\r.");
    const char *Last =
        Closer.empty() ? Clauses.end() : Rest.take_front(Rest.find(Closer.back(), End) + 1).end();
    std::string Joined = Clauses.str();
    std::ranges::replace(Joined, '\\', ' ');
    auto Parsed = parseClauses(Joined);
    if (auto *List = std::get_if<std::vector<Clause>>(&Parsed))
      Found.push_back({Line, Line + static_cast<unsigned>(Clauses.count('\n')),
                       llvm::StringRef(Match[0].begin(), Last - Match[0].begin()), Clauses,
                       std::move(*List)});
  }
  return Found;
}

} // namespace loopwright::directive
