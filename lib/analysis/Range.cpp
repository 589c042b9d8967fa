#include "analysis/Range.h"

#include "ir/Build.h"

namespace loopwright::analysis {

using namespace ir;

Formula Range::inside() const {
  Formula Known =
      stride() == 1 ? always() : isZero(distance(First, counter()) - iteration() * stride());
  for (const Poly &Side : {distance(First, counter()), distance(counter(), Limit) - 1})
    for (const Poly &Part : minimumParts(Side))
      Known = std::move(Known) && atLeastZero(Part);
  return Known;
}

std::optional<Wide> Range::maxTrips() const {
  std::optional<Wide> Least;
  for (const Poly &Part : minimumParts(distance(First, Limit)))
    if (const auto Trips = ceilDiv(Part, stride()).constant())
      Least = std::min(Least.value_or(*Trips), *Trips);
  return Least;
}

NodeRef loopOver(const Range &Values, NodeRef Body, LoopInfo Info, bool Declares) {
  const NodeRef First = Values.First.as(Values.Counter->Ty);
  Info.Form = LoopForm::For;
  return loop(Declares ? declare(Values.Counter, First)
                       : evaluate(assign(name(Values.Counter), First)),
              binary(Values.Step > 0 ? Op::Less : Op::Greater, Values.counter().toNode(),
                     Values.Limit.toNode()),
              advance(name(Values.Counter), Values.Step), std::move(Body), std::move(Info));
}

} // namespace loopwright::analysis
