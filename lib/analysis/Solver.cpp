// The only code that talks to isl. Its C functions pass a null on, so that running out of the
// budget shows in the final answer.
#include "analysis/Formula.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <limits>

namespace loopwright::analysis {

namespace {

constexpr unsigned long MaxOperations = 200'000;

/// What ties a compound atom to its operands.
Formula definitionOf(const AtomRef &Single) {
  const Poly Own = polyOf(Single);
  const std::vector<Poly> &Operands = Single->Operands;
  switch (Single->Is) {
  case Atom::Form::FloorDiv:
    if (!Operands[1].constant())
      return always();
    return atLeastZero(Operands[0] - Own * Operands[1]) &&
           atLeastZero((Own + 1) * Operands[1] - 1 - Operands[0]);
  case Atom::Form::Select:
    return (atLeastZero(Operands[0]) && isZero(Own - Operands[1])) ||
           (!atLeastZero(Operands[0]) && isZero(Own - Operands[2]));
  case Atom::Form::Leaf:
    return always();
  default:
    const int Sign = Single->Is == Atom::Form::Max ? 1 : -1;
    return atLeastZero((Own - Operands[0]) * Sign) && atLeastZero((Own - Operands[1]) * Sign) &&
           (isZero(Own - Operands[0]) || isZero(Own - Operands[1]));
  }
}

using Formulas = std::vector<const Formula *>;

/// One question's context, with a dimension for each monomial.
class Problem {
public:
  Problem() : Context(isl_ctx_alloc(), isl_ctx_free) {
    isl_options_set_on_error(Context.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(Context.get(), MaxOperations);
  }

  void declare(const Poly &P) {
    for (const auto &[Factors, Coefficient] : P.terms()) {
      if (Factors.empty() || !Dimensions.try_emplace(Factors, Dimensions.size()).second ||
          Factors.size() > 1)
        continue;
      const Formula Own = definitionOf(Factors[0]);
      declare(Own);
      Definitions = std::move(Definitions) && Own;
    }
  }

  void declare(const Formula &F) {
    declare(F.Value);
    for (const Formula &Part : F.Parts)
      declare(Part);
  }

  /// Solves the plain constraints, and splits on a disjunction only if the solution violates it.
  /// Most never matter, and taking all their cases at once would take exponential time.
  bool hasSolution(Formulas Rows, Formulas Choices, const Formula &More) {
    sort(More, Rows, Choices);
    isl_point *Point = isl_basic_set_sample_point(basicSetOf(Rows));
    const isl_bool Void = isl_point_is_void(Point);
    std::vector<std::optional<Wide>> Values;
    for (int Index = 0; Void == isl_bool_false && Index < dimensions(); ++Index)
      Values.push_back(integerOf(isl_point_get_coordinate_val(Point, isl_dim_set, Index)));
    isl_point_free(Point);
    if (Void != isl_bool_false)
      return Void == isl_bool_error;
    const auto Violated = std::ranges::find_if(
        Choices, [&](const Formula *Choice) { return !holdsAt(*Choice, Values); });
    if (Violated == Choices.end())
      return true;
    const Formula &Choice = **Violated;
    Choices.erase(Violated);
    return std::ranges::any_of(
        Choice.Parts, [&](const Formula &Part) { return hasSolution(Rows, Choices, Part); });
  }

  isl_set *setOf(const Formula &F) {
    Formulas Rows;
    Formulas Choices;
    sort(F, Rows, Choices);
    isl_set *Result = isl_set_from_basic_set(basicSetOf(Rows));
    for (const Formula *Choice : Choices) {
      isl_set *Either = isl_set_empty(space());
      for (const Formula &Part : Choice->Parts)
        Either = isl_set_union(Either, setOf(Part));
      Result = isl_set_intersect(Result, Either);
    }
    return Result;
  }

  isl_aff *functionOf(const Poly &P) {
    isl_aff *Affine = isl_aff_zero_on_domain(isl_local_space_from_space(space()));
    for (const auto &[Factors, Coefficient] : P.terms())
      Affine = Factors.empty()
                   ? isl_aff_set_constant_val(Affine, valueOf(Coefficient))
                   : isl_aff_set_coefficient_val(Affine, isl_dim_in, Dimensions.at(Factors),
                                                 valueOf(Coefficient));
    return Affine;
  }

  Formula Definitions;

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
  static void sort(const Formula &F, Formulas &Rows, Formulas &Choices) {
    if (F.Is != Formula::Form::All)
      (F.Is == Formula::Form::Any ? Choices : Rows).push_back(&F);
    else
      for (const Formula &Part : F.Parts)
        sort(Part, Rows, Choices);
  }

  /// False also where the numbers are too large to tell.
  bool holdsAt(const Formula &F, const std::vector<std::optional<Wide>> &Values) const {
    const auto Holds = [&](const Formula &Part) { return holdsAt(Part, Values); };
    if (F.Is == Formula::Form::All)
      return std::ranges::all_of(F.Parts, Holds);
    if (F.Is == Formula::Form::Any)
      return std::ranges::any_of(F.Parts, Holds);
    Wide Sum = 0;
    for (const auto &[Factors, Coefficient] : F.Value.terms()) {
      const std::optional<Wide> Value = Factors.empty() ? 1 : Values[Dimensions.at(Factors)];
      Wide Term = 0;
      if (!Value || __builtin_mul_overflow(*Value, Coefficient, &Term) ||
          __builtin_add_overflow(Sum, Term, &Sum))
        return false;
    }
    return F.Is == Formula::Form::Zero ? Sum == 0 : Sum >= 0;
  }

  isl_basic_set *basicSetOf(const Formulas &Rows) {
    const auto Matrix = [&](Formula::Form Is) {
      const auto Count = std::ranges::count(Rows, Is, &Formula::Is);
      isl_mat *Result =
          isl_mat_add_zero_rows(isl_mat_alloc(Context.get(), 0, dimensions() + 1), Count);
      int Next = 0;
      for (const Formula *Row : Rows) {
        if (Row->Is != Is)
          continue;
        for (const auto &[Factors, Coefficient] : Row->Value.terms())
          Result = isl_mat_set_element_val(
              Result, Next, Factors.empty() ? 0 : 1 + Dimensions.at(Factors), valueOf(Coefficient));
        ++Next;
      }
      return Result;
    };
    return isl_basic_set_from_constraint_matrices(space(), Matrix(Formula::Form::Zero),
                                                  Matrix(Formula::Form::AtLeastZero), isl_dim_cst,
                                                  isl_dim_set, isl_dim_param, isl_dim_div);
  }

  int dimensions() const { return static_cast<int>(Dimensions.size()); }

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

  isl_space *space() { return isl_space_set_alloc(Context.get(), 0, Dimensions.size()); }

  isl_val *valueOf(Wide Value) {
    if (static_cast<long>(Value) == Value)
      return isl_val_int_from_si(Context.get(), static_cast<long>(Value));
    return isl_val_read_from_str(Context.get(), ir::toString(Value).c_str());
  }

  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> Context;
  std::map<Monomial, int, MonomialOrder> Dimensions;
};

} // namespace

bool isSatisfiable(const Formula &F) {
  if (F.isTrue() || F.isFalse())
    return F.isTrue();
  Problem Question;
  Question.declare(F);
  return Question.hasSolution({}, {}, Question.Definitions && F);
}

std::optional<Wide> minimumWhere(const Formula &F, const Poly &P) {
  Problem Question;
  Question.declare(F);
  Question.declare(P);
  return Problem::integerOf(isl_pw_aff_min_val(isl_pw_aff_intersect_domain(
      isl_pw_aff_from_aff(Question.functionOf(P)), Question.setOf(Question.Definitions && F))));
}

Formula project(const Formula &F, LeafPredicate Keep, const Formula &Context) {
  Problem Question;
  Question.declare(F);
  Question.declare(Context);
  const auto Shadow = [&](const Formula &Of) {
    return Question.eliminate(Question.setOf(Question.Definitions && Of), Keep);
  };
  return Question.formulaOf(isl_set_gist(Shadow(F), Shadow(Context)));
}

} // namespace loopwright::analysis
