// Which accesses of a nest touch the same memory, and whether a new order keeps them in theirs.
#pragma once

#include "analysis/Walker.h"

namespace loopwright::analysis {

/// A read or write, of an Access or of a variable that is declared outside the code in question.
struct Reference {
  ir::NodeRef Lvalue;
  /// The Array or the Variable.
  const void *Object = nullptr;
  std::vector<std::optional<Poly>> Subscripts = {};
  bool Writes = false;
  /// The operator, if it is the accumulator in `x += e` and the like.
  ir::Op Reduces = ir::Op::None;
  Path Position = {};
  Site At = {};
  /// The positions of the loops of At that are inside the code.
  std::vector<Path> Loops = {};
};

/// `x op= e`, `x = x op e` or `x++`, with an operator whose operands may change places.
struct Reduction {
  ir::NodeRef Accumulator;
  ir::Op Operator;
  ir::NodeRef Operand;
  /// In the second form, the accumulator on the right-hand side.
  ir::NodeRef Reloaded = {};
};
std::optional<Reduction> reductionOf(const ir::NodeRef &Statement);

class Dependences {
public:
  /// For one execution of Code. Floating-point reductions commute only if Reassociate.
  Dependences(const ir::NodeRef &Code, const Site &Before, bool Reassociate);

  const std::vector<Reference> &references() const { return All; }
  /// The loop around a reference, where level 0 is the outermost inside the code.
  const Range &loop(const Reference &Of, std::size_t Level) const {
    return Of.At.Loops[Outside.Loops.size() + Level];
  }
  /// P for the second of two instances. Plain polynomials speak of the first.
  Poly second(const Poly &P) const;
  /// How far the second instance is ahead of the first in that loop, which they share.
  Poly ahead(const Reference &First, std::size_t Level) const;

  /// For which pairs of instances the first runs before the second, and would no longer.
  using Order = llvm::function_ref<Formula(const Reference &, const Reference &)>;
  /// Whether such instances may touch the same memory, one of them writing.
  bool conflict(const Reference &First, const Reference &Second, const Formula &When) const;
  /// Shows that no conflict is among the reversed pairs, or has the guard ensure it, or refuses.
  /// Change is the new order as a noun: "jamming". Advice may name a way out.
  void preserve(Order Reversed, const std::string &Change, const std::string &Advice = "") const;

private:
  Formula meeting(const Reference &First, const Reference &Second) const;
  Formula bothRun(const Reference &First, const Reference &Second) const;
  bool commute(const Reference &First, const Reference &Second) const;
  bool guardAgainst(const Formula &Violation, const Reference &First) const;
  [[noreturn]] void explain(const Reference &First, const Reference &Second,
                            const Formula &Violation, const std::string &Change,
                            std::string Advice) const;

  Site Outside;
  bool Reassociate;
  std::vector<Reference> All;
  mutable std::map<ir::NodeRef, ir::NodeRef, ByMeaning> Seconds;
};

/// The number of loops inside the code that are around both.
std::size_t sharedLoops(const Reference &A, const Reference &B);

} // namespace loopwright::analysis
