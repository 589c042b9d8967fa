#include "transform/Narrow.h"

#include "ir/Build.h"

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

Range solved(Range Values, const std::vector<Poly> &Conditions, const Site &Before) {
  for (const Poly &Condition : Conditions) {
    const Poly Slope = *Condition.coefficientOf(Values.Counter);
    const Poly Rest = Condition - Slope * Values.counter();
    const bool Rises = Before.implies(Slope);
    // The least or the greatest value of the counter that meets the condition.
    const Poly Edge = Rises ? ceilDiv(-Rest, Slope) : floorDiv(Rest, -Slope);
    if (Rises == (Values.Step > 0))
      Values.First = Values.later(Values.First, Edge);
    else
      Values.Limit = Values.earlier(Values.Limit, Edge + Values.direction());
  }
  return Values.between(Before.simplified(Values.First), Before.simplified(Values.Limit));
}

Range narrowed(const Range &Values, const std::vector<Poly> &Conditions, const Site &Before) {
  const Range Part = solved(Values, Conditions, Before);
  Poly First = Values.aligned(Part.First);
  if (First != Values.First && !Before.fits(First, *Values.Counter->Ty))
    First = Values.aligned(Values.earlier(Part.First, Values.later(Values.First, Values.Limit)));
  return Values.between(Before.simplified(First), Part.Limit);
}

std::pair<Range, Range> inGroups(const Range &Values, Wide Factor, const Site &Before) {
  const Poly Trips = Before.simplified(maxOf(Values.trips(), 0));
  const Poly Grouped = floorDiv(Trips, Factor) * Factor;
  const bool Divides = Before.implies(Grouped - Trips);
  const Poly End = Divides ? Values.Limit : Values.First + Grouped * Values.Step;
  return {{Values.Counter, Values.First, End, Values.Step * Factor, Values.Independent},
          Values.between(End, Values.Limit)};
}

bool isEmpty(const Range &Values, const Site &Before) { return Before.implies(-Values.runs() - 1); }

NodeRef counterPlus(const VariableRef &Counter, Wide Offset) {
  const Wide Size = Offset < 0 ? -Offset : Offset;
  if (Offset == 0)
    return read(Counter);
  if (Counter->Ty->bits() < 32 || Size > maximumOf(*intType()))
    return cast(withConst(Counter->Ty, false), (Poly::of(Counter) + Offset).toNode());
  return binary(Offset > 0 ? Op::Add : Op::Sub, read(Counter), literal(Size));
}

LoopInfo withRole(LoopInfo Info, Piece Role) {
  Info.Role = Role;
  Info.Lanes = 0;
  return Info;
}

} // namespace loopwright::transform
