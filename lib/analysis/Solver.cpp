// The only code that talks to isl. Its C functions pass a null on, so that running out of the
// budget shows in the final answer.
#include "analysis/Formula.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <limits>

namespace loopwright::analysis {

namespace {

constexpr unsigned long MaxOperations = 200'000;

/// One question's context, with a dimension for each monomial that isl cannot express.
class Problem {
public:
  Problem() : Context(isl_ctx_alloc(), isl_ctx_free) {
    isl_options_set_on_error(Context.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(Context.get(), MaxOperations);
  }

  void declare(const Poly &P) {
    for (const auto &[Factors, Coefficient] : P.terms()) {
      if (isPiecewise(Factors))
        for (const Poly &Operand : Factors[0]->Operands)
          declare(Operand);
      else if (!Factors.empty() && Dimensions.try_emplace(Factors, Unknowns.size()).second)
        Unknowns.push_back(Factors);
    }
  }

  void declare(const Formula &F) {
    declare(F.Value);
    for (const Formula &Part : F.Parts)
      declare(Part);
  }

  isl_set *setOf(const Formula &F) {
    if (F.Is == Formula::Form::AtLeastZero)
      return isl_pw_aff_nonneg_set(functionOf(F.Value));
    if (F.Is == Formula::Form::Zero)
      return isl_pw_aff_zero_set(functionOf(F.Value));
    const bool All = F.Is == Formula::Form::All;
    isl_set *Result = All ? isl_set_universe(space()) : isl_set_empty(space());
    // Convex parts go first: they prune the pieces of the others.
    for (const bool Convex : {true, false})
      for (const Formula &Part : F.Parts)
        if (isConvex(Part) == Convex)
          Result = (All ? isl_set_intersect : isl_set_union)(Result, setOf(Part));
    return Result;
  }

  isl_pw_aff *functionOf(const Poly &P) {
    isl_aff *Affine = isl_aff_zero_on_domain(isl_local_space_from_space(space()));
    for (const auto &[Factors, Coefficient] : P.terms()) {
      if (Factors.empty())
        Affine = isl_aff_set_constant_val(Affine, valueOf(Coefficient));
      else if (!isPiecewise(Factors))
        Affine = isl_aff_set_coefficient_val(Affine, isl_dim_in, Dimensions.at(Factors),
                                             valueOf(Coefficient));
    }
    isl_pw_aff *Result = isl_pw_aff_from_aff(Affine);
    for (const auto &[Factors, Coefficient] : P.terms())
      if (isPiecewise(Factors))
        Result = isl_pw_aff_add(
            Result, isl_pw_aff_scale_val(functionOf(*Factors[0]), valueOf(Coefficient)));
    return Result;
  }

  isl_set *eliminate(isl_set *Set, LeafPredicate Keep) const {
    for (const auto &[Factors, Dimension] : Dimensions)
      if (Poly(Factors, 1).anyLeaf([&](const ir::NodeRef &Leaf) { return !Keep(Leaf); }))
        Set = isl_set_eliminate(Set, isl_dim_set, Dimension, 1);
    return isl_set_coalesce(isl_set_remove_divs(Set));
  }

  /// Leaves out what it cannot read, so the result is implied by the set.
  Formula formulaOf(isl_set *Set) const {
    isl_basic_set_list *Pieces = isl_set_get_basic_set_list(Set);
    Formula Result = Pieces ? never() : always();
    for (int Index = 0; Index < isl_basic_set_list_size(Pieces); ++Index) {
      isl_basic_set *Piece = isl_basic_set_remove_divs(isl_basic_set_list_get_at(Pieces, Index));
      isl_constraint_list *Constraints = isl_basic_set_get_constraint_list(Piece);
      Formula Conjunction;
      for (int Row = 0; Row < isl_constraint_list_size(Constraints); ++Row)
        Conjunction = Conjunction && formulaOf(isl_constraint_list_get_at(Constraints, Row));
      Result = Result || Conjunction;
      isl_constraint_list_free(Constraints);
      isl_basic_set_free(Piece);
    }
    isl_basic_set_list_free(Pieces);
    isl_set_free(Set);
    return Result;
  }

  static std::optional<Wide> integerOf(isl_val *Value) {
    std::optional<Wide> Result;
    constexpr long Largest = std::numeric_limits<long>::max();
    if (isl_val_is_int(Value) == isl_bool_true && isl_val_cmp_si(Value, Largest) <= 0 &&
        isl_val_cmp_si(Value, -Largest) >= 0)
      Result = isl_val_get_num_si(Value);
    isl_val_free(Value);
    return Result;
  }

private:
  static bool isPiecewise(const Monomial &Factors) {
    return Factors.size() == 1 && !Factors[0]->Leaf &&
           (Factors[0]->Is != Atom::Form::FloorDiv || Factors[0]->Operands[1].constant());
  }

  static bool isConvex(const Formula &F) {
    return F.Parts.empty() && std::ranges::none_of(F.Value.terms(), [](const auto &Term) {
             return isPiecewise(Term.first);
           });
  }

  isl_pw_aff *functionOf(const Atom &Single) {
    isl_pw_aff *First = functionOf(Single.Operands[0]);
    if (Single.Is == Atom::Form::FloorDiv)
      return isl_pw_aff_floor(
          isl_pw_aff_scale_down_val(First, valueOf(Single.Operands[1].constantTerm())));
    isl_pw_aff *Second = functionOf(Single.Operands[1]);
    if (Single.Is == Atom::Form::Select)
      return isl_pw_aff_cond(isl_set_indicator_function(isl_pw_aff_nonneg_set(First)), Second,
                             functionOf(Single.Operands[2]));
    return (Single.Is == Atom::Form::Min ? isl_pw_aff_min : isl_pw_aff_max)(First, Second);
  }

  Formula formulaOf(isl_constraint *Row) const {
    std::optional<Poly> Sum = integerOf(isl_constraint_get_constant_val(Row));
    for (const auto &[Factors, Dimension] : Dimensions) {
      const auto Coefficient =
          integerOf(isl_constraint_get_coefficient_val(Row, isl_dim_set, Dimension));
      Sum = Sum && Coefficient ? std::optional(*Sum + Poly(Factors, *Coefficient)) : std::nullopt;
    }
    const bool Equality = isl_constraint_is_equality(Row) == isl_bool_true;
    isl_constraint_free(Row);
    if (!Sum)
      return always();
    return Equality ? isZero(*Sum) : atLeastZero(*Sum);
  }

  isl_space *space() { return isl_space_set_alloc(Context.get(), 0, Unknowns.size()); }

  isl_val *valueOf(Wide Value) {
    if (static_cast<long>(Value) == Value)
      return isl_val_int_from_si(Context.get(), static_cast<long>(Value));
    return isl_val_read_from_str(Context.get(), ir::toString(Value).c_str());
  }

  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> Context;
  std::map<Monomial, int, MonomialOrder> Dimensions;
  std::vector<Monomial> Unknowns;
};

} // namespace

bool isSatisfiable(const Formula &F) {
  if (F.isTrue() || F.isFalse())
    return F.isTrue();
  Problem Question;
  Question.declare(F);
  isl_set *Set = Question.setOf(F);
  const isl_bool Empty = isl_set_is_empty(Set);
  isl_set_free(Set);
  return Empty != isl_bool_true;
}

std::optional<Wide> minimumWhere(const Formula &F, const Poly &P) {
  Problem Question;
  Question.declare(F);
  Question.declare(P);
  return Problem::integerOf(
      isl_pw_aff_min_val(isl_pw_aff_intersect_domain(Question.functionOf(P), Question.setOf(F))));
}

Formula project(const Formula &F, LeafPredicate Keep, const Formula &Context) {
  Problem Question;
  Question.declare(F);
  Question.declare(Context);
  return Question.formulaOf(isl_set_gist(Question.eliminate(Question.setOf(F), Keep),
                                         Question.eliminate(Question.setOf(Context), Keep)));
}

} // namespace loopwright::analysis
