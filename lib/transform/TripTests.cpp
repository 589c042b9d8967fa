// The obvious tests are wrong somewhere: `i + 3 < n`, `i < n - 3` and a signed `n - i` overflow
// where the loop does not. With a `size_t` counter GCC also warns about the remainder after
// `i < n - 3`, and is quiet after the forms used here.
#include "transform/TripTests.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

/// The operand with the value and the type that it has in the comparison, wherever it is put.
NodeRef asCompared(const NodeRef &Operand) {
  const NodeRef Written = asWritten(Operand);
  if (!Operand->Ty->isIntegral() ||
      (Written->Ty->isIntegral() && sameType(promoted(Written->Ty), Operand->Ty)))
    return Written;
  return cast(Operand->Ty, Written);
}

NodeRef offset(const NodeRef &Value, Wide By) {
  if (isPlainNumber(Value))
    return number(*constantValue(Value) + By, Value->Ty);
  return binary(By < 0 ? Op::Sub : Op::Add, asCompared(Value),
                number(By < 0 ? -By : By, Value->Ty));
}

Op strictComparison(const TripCount &Count) { return Count.Upward ? Op::Less : Op::Greater; }

/// The values that the counter can have at the top of an iteration.
Interval testedThroughout(const TripCount &Count) {
  Interval Range = Intervals({}).of(Count.Tested);
  if (Count.Ends && Count.Comparison != Op::NotEqual)
    (Count.Upward ? Range.Low : Range.High) =
        Count.Upward ? Count.TestedRange.Low : Count.TestedRange.High;
  return Range;
}

/// The largest distance there can be.
Wide room(const TripCount &Count, const Dialect &Language) {
  if (Count.isPointer())
    return maximumOf(*integerType(Language.PointerBits, true));
  if (Count.Comparison == Op::NotEqual)
    return (Wide{1} << Count.WrapBits) - 1;
  const Interval Tested = testedThroughout(Count);
  return Count.Upward ? Count.BoundRange.High - Tested.Low : Tested.High - Count.BoundRange.Low;
}

/// From the counter to the bound, while the counter is in range.
NodeRef distance(const TripCount &Count, const Dialect &Language) {
  const NodeRef &High = Count.Upward ? Count.Bound : Count.Tested;
  const NodeRef &Low = Count.Upward ? Count.Tested : Count.Bound;
  if (Count.isPointer())
    return binary(Op::Sub, High, Low);
  const bool Modular = Count.Comparison == Op::NotEqual;
  const TypeRef &Ty = Count.Tested->Ty;
  const bool Narrow = Modular && Count.WrapBits < Ty->bits();
  const bool Fits = !Ty->Signed || (!Modular && room(Count, Language) <= maximumOf(*Ty));
  const auto Operand = [&](const NodeRef &Side) {
    return Fits ? asCompared(Side) : cast(Language.unsignedType(Ty), asWritten(Side));
  };
  const NodeRef Difference =
      constantValue(Low) == 0 ? Operand(High) : binary(Op::Sub, Operand(High), Operand(Low));
  return Narrow ? cast(integerType(Count.WrapBits, false), Difference) : Difference;
}

/// Whether the distance means something even where the counter is out of range.
bool needsNoRangeTest(const TripCount &Count, const Dialect &Language) {
  // C leaves the difference of two null pointers undefined.
  if (Count.isPointer())
    return Language.Cxx || Count.InRange->Spelled;
  return Count.Comparison == Op::NotEqual;
}

NodeRef stridesFit(const TripCount &Count, Wide Strides, const Dialect &Language) {
  NodeRef Gap = distance(Count, Language);
  if (!Count.isInclusive())
    Gap = binary(Op::Sub, Gap, literal(1));
  if (Strides > 1)
    Gap = binary(Op::Div, Gap, number(Strides, Gap->Ty));
  NodeRef Stride = asWritten(Count.Stride);
  if (!Stride->Ty->isIntegral())
    Stride = cast(Count.Stride->Ty, Stride);
  // The stride may be converted on its way into the sum, but a positive one keeps its value.
  const NodeRef Positive = Stride->Ty->Signed ? binary(Op::Greater, Stride, literal(0)) : nullptr;
  if (Gap->Ty->Signed != promoted(Stride->Ty)->Signed) {
    NodeRef &Signed = Gap->Ty->Signed ? Gap : Stride;
    Signed = cast(Language.unsignedType(Signed->Ty), Signed);
  }
  const NodeRef Fit = binary(Op::GreaterEqual, Gap, Stride);
  return allOf(Positive ? Nodes{Count.InRange, Positive, Fit} : Nodes{Count.InRange, Fit});
}

/// Whether `i < n - Reach` is safe.
bool canMoveBound(const TripCount &Count, Wide Reach) {
  const Type &Ty = *Count.Tested->Ty;
  if (Count.isPointer() || Count.BoundMoves || Count.Comparison == Op::NotEqual ||
      (Count.Upward && !Ty.Signed && !Count.Trips))
    return false;
  return Count.Upward ? Count.BoundRange.Low - Reach >= minimumOf(Ty)
                      : Count.BoundRange.High + Reach <= maximumOf(Ty);
}

/// `i < Limit`. A limit that is not the bound any more may need its type spelled out.
NodeRef before(const TripCount &Count, Op Comparison, const NodeRef &Limit) {
  const NodeRef Tested = asWritten(Count.Tested);
  const bool SignDiffers = Tested->Ty->Signed && !Count.Tested->Ty->Signed;
  const bool SameAsBefore = sameType(commonType(Tested->Ty, Limit->Ty), Count.Tested->Ty);
  const bool KeepsValue = !SignDiffers && constantValue(Limit).value_or(-1) >= 0;
  return binary(Comparison,
                (SameAsBefore && !SignDiffers) || KeepsValue ? Tested : asCompared(Count.Tested),
                Limit);
}

bool isMultiple(const NodeRef &Expression, Wide Of, const Nodes &Assumed) {
  const NodeRef N = bare(Expression);
  if (const std::optional<Wide> Value = constantValue(N))
    return *Value % Of == 0;
  const auto IsRemainderOf = [&](const NodeRef &Candidate, const NodeRef &Dividend) {
    const NodeRef Rest = bareValue(Candidate);
    return Rest->is(Kind::Binary, Op::Rem) && constantValue(Rest->child(1)).value_or(1) % Of == 0 &&
           sameMeaning(Rest->child(0), Dividend);
  };
  for (const NodeRef &Fact : Assumed)
    for (const NodeRef &Operand : analysis::operandsOf(Fact, Op::And))
      if (const NodeRef Test = bareValue(Operand); Test->is(Kind::Binary, Op::Equal) &&
                                                   constantValue(Test->child(1)) == 0 &&
                                                   IsRemainderOf(Test->child(0), N))
        return true;
  // Wrapping keeps only the factors of the type's range.
  const bool PowerOfTwo = (Of & (Of - 1)) == 0;
  if (!N->Ty->is(TypeKind::Integer) || ((N->Ty->Wraps || N->is(Kind::Cast)) && !PowerOfTwo))
    return false;
  const auto Operand = [&](std::size_t Index) { return isMultiple(N->child(Index), Of, Assumed); };
  if (N->is(Kind::Cast))
    return Operand(0);
  if (N->is(Kind::Binary, Op::Mul) || (N->is(Kind::Binary, Op::BitAnd) && PowerOfTwo))
    return Operand(0) || Operand(1);
  if (N->is(Kind::Binary, Op::Shl))
    return (Wide{1} << (constantValue(N->child(1)).value_or(0) & 63)) % Of == 0 && PowerOfTwo;
  return N->is(Kind::Binary, Op::Sub) && IsRemainderOf(N->child(1), N->child(0));
}

} // namespace

NodeRef willPass(const TripCount &Count, Wide Passes, const Dialect &Language) {
  const Wide Strides = Passes - (Count.StepsFirst ? 0 : 1);
  if (Strides == 0)
    return Count.InRange;
  if (Count.Pace == 0)
    return stridesFit(Count, Strides, Language);
  const Wide Reach = Strides * Count.Pace;
  if (Reach + (Count.isInclusive() ? 0 : 1) > room(Count, Language))
    return nullptr;
  if (canMoveBound(Count, Reach))
    return before(Count, Count.Comparison, offset(Count.Bound, Count.Upward ? -Reach : Reach));
  const NodeRef Gap = distance(Count, Language);
  const NodeRef Far =
      binary(Count.isInclusive() ? Op::GreaterEqual : Op::Greater, Gap, number(Reach, Gap->Ty));
  return needsNoRangeTest(Count, Language) ? Far : binary(Op::And, Count.InRange, Far);
}

TripTest wholeTripTest(const TripCount &Count, unsigned Factor, const Dialect &Language) {
  const NodeRef General = willPass(Count, Factor, Language);
  if (!General || Count.isPointer() || Count.Pace != 1 || Count.StepsFirst ||
      Count.Comparison != strictComparison(Count))
    return {General};

  const NodeRef Bound = asCompared(Count.Bound);
  const Interval &Start = Count.TestedRange;
  if (Count.Upward && Start.isPoint() && Start.Low >= 0 && Start.Low % Factor == 0) {
    const NodeRef Limit = isPlainNumber(Count.Bound)
                              ? offset(Count.Bound, -(Count.BoundRange.Low % Factor))
                              : binary(Op::Sub, Bound, binary(Op::Rem, Bound, literal(Factor)));
    return {before(Count, Op::Less, Limit), nullptr, true};
  }
  const TypeRef &Ty = Count.Tested->Ty;
  if (canMoveBound(Count, Factor - 1) || Ty->Prefix.empty())
    return {General};
  const NodeRef Odd = cast(Ty, binary(Op::Rem, distance(Count, Language), literal(Factor)));
  const VariableRef End = newVariable("main_end", withConst(Ty, true));
  const NodeRef Value =
      conditional(Count.InRange, binary(Count.Upward ? Op::Sub : Op::Add, Bound, Odd),
                  asCompared(Count.Tested));
  return {before(Count, Count.Comparison, read(End)), declare(End, Value), true};
}

NodeRef hasOddTrips(const TripCount &Count, unsigned Factor, const Dialect &Language) {
  // The iterations left are Gap, or Gap + 1, which may not fit the type.
  NodeRef Gap = distance(Count, Language);
  const bool OneMore = Count.isInclusive() || Count.Pace > 1;
  if (OneMore && !Count.isInclusive())
    Gap = binary(Op::Sub, Gap, literal(1));
  if (Count.Pace > 1)
    Gap = binary(Op::Div, Gap, number(Count.Pace, Gap->Ty));
  return binary(Op::And, Count.InRange,
                binary(Op::NotEqual, binary(Op::Rem, Gap, literal(Factor)),
                       literal(OneMore ? Factor - 1 : 0)));
}

bool tripsDivide(const TripCount &Count, unsigned Factor, const Nodes &Assumed) {
  if (Count.Trips)
    return *Count.Trips % Factor == 0;
  if (!Count.Ends || Count.isPointer() || Count.BoundMoves || Count.StepsFirst ||
      Count.Comparison != strictComparison(Count))
    return false;
  const Wide Span = Count.Pace * Factor;
  return Count.TestedRange.isPoint() && Count.TestedRange.Low % Span == 0 &&
         isMultiple(Count.Bound, Span, Assumed);
}

} // namespace loopwright::transform
