// Writes polynomials as C. Each subexpression is shown to fit its type: in the types of its
// operands where that is so, else in the widest one, else after the guard has capped the operands.
#pragma once

#include "analysis/Site.h"

namespace loopwright::transform {

/// The guard's conditions as C, in order. Writing one may put others before it.
class Conditions {
public:
  explicit Conditions(const analysis::Premises &Nest);

  void add(const analysis::Formula &Check);
  /// Adds what makes it safe to evaluate the leaf, if it is invariant.
  void secure(const ir::NodeRef &Leaf);

  /// The nest's premises, whose Checks are those written so far.
  analysis::Premises Known;
  std::vector<std::pair<analysis::Formula, ir::NodeRef>> Written;
};

/// Locals that hold values which would be long to repeat.
struct Temporaries {
  std::vector<std::pair<analysis::Poly, ir::VariableRef>> InScope = {};
  /// Those that must be declared before the statement at hand.
  ir::Nodes Declarations = {};
};

class Arithmetic {
public:
  /// New temporaries are named after Wish; there are none if it is empty.
  Arithmetic(analysis::Site At, Conditions &Guard, Temporaries &Locals, std::string Wish = "")
      : At(std::move(At)), Guard(Guard), Locals(Locals), Wish(std::move(Wish)) {}

  /// The caller knows that the type holds the value. The result may have a narrower type.
  ir::NodeRef value(const analysis::Poly &P, const ir::TypeRef &Ty);
  ir::NodeRef value(const analysis::Poly &P);
  /// P modulo the size of an unsigned type.
  ir::NodeRef residue(const analysis::Poly &P, const ir::TypeRef &Unsigned);
  ir::NodeRef test(const analysis::Formula &F);
  ir::NodeRef compare(ir::Op Operator, const analysis::Poly &A, const analysis::Poly &B);
  /// Keeps a long P in a temporary, of the given type if the caller knows that it fits.
  void remember(const analysis::Poly &P, ir::TypeRef Ty = nullptr);
  /// The expression with C in the place of each exact part.
  ir::NodeRef lowered(const ir::NodeRef &Expression);
  /// What an exact expression stands for.
  analysis::Poly read(const ir::NodeRef &Exact) const;

private:
  ir::NodeRef recalled(const analysis::Poly &P) const;
  ir::TypeRef naturalType(const analysis::Poly &P) const;
  ir::TypeRef typeFor(const analysis::Poly &P);
  bool fitsThroughout(const analysis::Poly &P, const ir::Type &Ty, bool ResultFits) const;
  void cap(const analysis::Poly &P);
  void cap(const analysis::Monomial &Factors, ir::Wide Limit);
  ir::NodeRef sum(const analysis::Poly &P, const ir::TypeRef &Ty);
  ir::NodeRef atom(const analysis::AtomRef &Single, const ir::TypeRef &Ty);
  ir::NodeRef quotient(const analysis::Poly &Dividend, const analysis::Poly &Divisor);
  ir::NodeRef inequality(const analysis::Poly &P, bool Equality);
  ir::NodeRef tryCompare(ir::Op Operator, const analysis::Poly &A, const analysis::Poly &B,
                         const ir::TypeRef &Ty);
  Arithmetic under(const analysis::Formula &Test) const {
    return {At.assuming(Test), Guard, Locals};
  }

  analysis::Site At;
  Conditions &Guard;
  Temporaries &Locals;
  std::string Wish;
};

/// The tree in plain C: without exact expressions and without Access nodes.
ir::NodeRef lowerExact(const ir::NodeRef &Tree, Conditions &Guard);

} // namespace loopwright::transform
