#include "schedule/Candidates.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::schedule {
namespace {
using directive::Clause;
using enum directive::ClauseKind;

/// The largest factor worth trying; 0 if the clause's numbers are not a matter of speed.
unsigned mostFor(directive::ClauseKind Kind) {
  switch (Kind) {
  case Tile:
    return 1024;
  case Vectorize:
    return 128;
  case Unroll:
  case Jam:
  case Reassociate:
    return 32;
  default:
    return 0;
  }
}

void addScaled(const Clauses &Given, std::size_t Index, std::vector<Clauses> &Found) {
  const Clause &Changed = Given[Index];
  for (std::size_t Argument = 0; Argument < Changed.Arguments.size(); ++Argument) {
    const std::string &Text = Changed.Arguments[Argument].Text;
    std::vector<unsigned> Factors;
    if (unsigned Factor = 0; !llvm::StringRef(Text).getAsInteger(10, Factor))
      Factors = {2 * Factor, Factor / 2};
    else if (Changed.Kind != Vectorize && Text != "full")
      Factors = Changed.Kind == Tile ? std::vector{32U, 128U} : std::vector{4U, 8U};
    for (const unsigned Factor : Factors)
      if (Factor >= 2 && Factor <= mostFor(Changed.Kind)) {
        Found.push_back(Given);
        Found.back()[Index].Arguments[Argument].Text = std::to_string(Factor);
      }
  }
}

} // namespace

bool isPromise(const Clause &Clause) { return Clause.Kind == Assume || Clause.Kind == Reassociate; }

std::vector<Clauses> neighbours(const Clauses &Given) {
  std::vector<Clauses> Found;
  for (std::size_t Index = 0; Index < Given.size(); ++Index)
    addScaled(Given, Index, Found);
  for (std::size_t Index = Given.size(); Index-- > 0;)
    if (!isPromise(Given[Index])) {
      Found.push_back(Given);
      Found.back().erase(Found.back().begin() + static_cast<std::ptrdiff_t>(Index));
    }
  if (llvm::all_of(Given, isPromise))
    for (const Clause &Added : {Clause{Jam, {{"", "4"}}}, Clause{Vectorize}, Clause{Interchange},
                                Clause{Split}, Clause{Unroll, {{"", "4"}}}}) {
      Found.push_back(Given);
      Found.back().push_back(Added);
    }
  return Found;
}

} // namespace loopwright::schedule
