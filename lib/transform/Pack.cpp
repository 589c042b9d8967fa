// for (i ...) for (j = jt; ...) for (k = kt; ...)        for (j ...) for (k ...) p[j - jt][k - kt]
// = b[k][j];
//   c[i][j] += a[i][k] * b[k][j];                   =>   for (i ...) ... a[i][k] * p[j - jt][k -
//   kt];
//
// The copy is made outside as many loops as its size stays bounded, and holds only elements that
// the original reads. A vectorised loop's index comes last, so that lanes are contiguous; then only
// the reads that depend on that loop are packed.
#include "transform/Reorder.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Buffer.h"
#include "transform/Locals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The size of a buffer whose length the guard bounds.
constexpr Wide CappedBytes = 64 << 10;

struct Dimension {
  Range Values;
  bool IsLanes = false;
};

struct Tile {
  /// The level of the loop before which the copy is made.
  std::size_t Level = 0;
  std::vector<Dimension> Dimensions = {};
};

class Packer {
public:
  Packer(Nest &Whole, const Reference &Read)
      : Whole(Whole), Read(Read), Loops(Read.At.Loops),
        Text(expanded(Read.Lvalue, stableLocals(Whole.tree(), Whole.tree(), Whole.Facts))) {}

  bool isLanes(std::size_t Level) const { return Whole.at(Read.Loops[Level])->Loop->Lanes != 0; }
  bool follows(std::size_t Level) const { return mentions(Text, Loops[Level].Counter); }

  /// The tile that the loops from this level inward read, if it is bounded and has no holes. The
  /// guard may bound one of its sides.
  std::optional<Tile> tileAt(std::size_t Level, bool MayCap) const {
    bool Capped = false;
    Tile Found{Level};
    unsigned Widened = 0;
    for (std::size_t Own = Level; Own < Loops.size(); ++Own) {
      if (!follows(Own))
        continue;
      Range Values = Loops[Own];
      for (std::size_t Other = Own; Other-- > Level;) {
        if (follows(Other) || !Values.dependsOn(Loops[Other].Counter))
          continue;
        Site Over = Read.At;
        Over.Loops.resize(Other + 1);
        const auto First =
            Over.bound(Values.First, Values.Step > 0 ? Side::Lower : Side::Upper, Other);
        const auto Limit =
            Over.bound(Values.Limit, Values.Step > 0 ? Side::Upper : Side::Lower, Other);
        // With both ends or two ranges moving, the hull may hold elements that are never read.
        if (!First || !Limit ||
            (*First != Values.First) + (*Limit != Values.Limit) + Widened++ > 1 ||
            Values.stride() > 1)
          return std::nullopt;
        Values = Values.between(*First, *Limit);
      }
      const bool Fixed = Whole.Facts.isInvariant(Values.runs());
      if (!Values.maxTrips() && (!MayCap || !Fixed || isLanes(Own) || std::exchange(Capped, true)))
        return std::nullopt;
      Found.Dimensions.push_back({Values, isLanes(Own)});
    }
    for (std::size_t Own = Level; Own < Loops.size(); ++Own)
      for (std::size_t Other = Level; Other < Own; ++Other)
        if (!follows(Own) && Loops[Own].dependsOn(Loops[Other].Counter))
          return std::nullopt;
    return Found.Dimensions.empty() || !isCopyable(Level) ? std::nullopt : std::optional(Found);
  }

  void apply(const Tile &Part) const {
    const Target Loop = Whole.target(Read.Loops[Part.Level]);
    Wide Room = CappedBytes / Read.Lvalue->Ty->Size;
    for (const Dimension &Each : Part.Dimensions)
      Room /= std::max<Wide>(Each.Values.maxTrips().value_or(1), 1);
    std::vector<Wide> Sizes;
    std::vector<Poly> Indices;
    for (const bool Lanes : {false, true})
      for (const Dimension &Each : Part.Dimensions)
        if (Each.IsLanes == Lanes) {
          Sizes.push_back(Each.Values.maxTrips().value_or(Room));
          if (!Each.Values.maxTrips() && !Whole.entry().require(Room - Each.Values.trips()))
            refuse(Reason::Limit, Read.Lvalue,
                   "this does not fit a buffer on the stack; 'tile' can bound it");
          Indices.push_back(indexIn(Each.Values));
        }
    const Buffer Copy(Read.Lvalue->Accessed->Name + "_packed", Read.Lvalue->Ty, Sizes);
    const NodeRef Element = Copy.element(Indices);
    NodeRef Fill = evaluate(assign(Element, load(Text)));
    const std::vector<Dimension> Order = inCopyOrder(Part.Dimensions);
    for (const Dimension &Each : llvm::reverse(Order))
      Fill =
          loopOver(Each.Values, block({Fill}),
                   {.Role = Piece::Helper, .Lanes = Each.IsLanes && isContiguous(Each) ? -1 : 0});
    for (std::size_t Own = Part.Level; Own < Loops.size(); ++Own)
      if (!follows(Own))
        Fill = Whole.ifRuns(Loops[Own], Loop.Before, Fill);
    // Other pieces of a loop share the node, and read other elements with it.
    const llvm::ArrayRef<unsigned> Innermost =
        llvm::ArrayRef(Read.Loops.back()).drop_front(Loop.Position.size());
    const NodeRef Reading = replacedAt(Loop.Loop, Innermost,
                                       replace(nodeAt(Loop.Loop, Innermost), [&](const NodeRef &N) {
                                         return N == Read.Lvalue ? Element : nullptr;
                                       }));
    Whole.replace(Loop.Position, sequence({Copy.declaration(), Fill, Reading}));
  }

private:
  /// Counts from the operand of the start that bounds the trip count: `jt` in `max(jt, i)`.
  static Poly indexIn(const Range &Values) {
    for (const Poly &Part : minimumParts(Values.distance(Values.First, Values.counter())))
      if (const Range From =
              Values.between(Values.counter() - Part * Values.direction(), Values.Limit);
          From.maxTrips() == Values.maxTrips())
        return From.iteration();
    return Values.iteration();
  }

  bool isContiguous(const Dimension &Each) const {
    return !Read.Subscripts.empty() && Read.Subscripts.back() &&
           Read.Subscripts.back()->coefficientOf(Each.Values.Counter) == Poly(1);
  }

  /// The source is read along its rows, where the ranges allow it.
  std::vector<Dimension> inCopyOrder(std::vector<Dimension> Dimensions) const {
    for (std::size_t Index = 0; Index + 1 < Dimensions.size(); ++Index)
      if (isContiguous(Dimensions[Index]) &&
          !Dimensions[Index + 1].Values.dependsOn(Dimensions[Index].Values.Counter))
        std::swap(Dimensions[Index], Dimensions[Index + 1]);
    return Dimensions;
  }

  bool isCopyable(std::size_t Level) const {
    Target Loop = Whole.target(Read.Loops[Level]);
    Loop.Before.Certain = Loop.Before.Exact = true;
    const Variables Inner = footprintOf(Loop.Loop).Declared;
    if (llvm::any_of(footprintOf(Text).Read,
                     [&](const VariableRef &Var) {
                       return Inner.contains(Var) && !Read.At.counters().contains(Var);
                     }) ||
        !Whole.Facts.isSteady(Text, Read.At.counters()))
      return false;
    const Dependences Order = Whole.dependences(Loop);
    return llvm::all_of(Order.references(), [&](const Reference &Own) {
      return Own.Lvalue != Read.Lvalue ||
             (Own.At.isUnconditional() && Own.Loops.size() == Loops.size() - Level &&
              llvm::none_of(Order.references(), [&](const Reference &Other) {
                return Order.conflict(Own, Other, always());
              }));
    });
  }

  Nest &Whole;
  const Reference &Read;
  const std::vector<Range> &Loops;
  NodeRef Text;
};

/// Packs one more read of the array. False if there is none that can be.
bool packNext(Nest &Whole, const std::string &Array, NodeRef &Unpackable) {
  const Dependences All(Whole.tree(), Whole.entry(), false);
  std::size_t Deepest = 0;
  for (const Reference &Each : All.references())
    Deepest = std::max(Deepest, Each.Loops.size());
  for (const Reference &Read : All.references()) {
    const auto IsCold = [&](const Path &Loop) {
      return Whole.at(Loop)->Loop->Role != Piece::Main && Whole.at(Loop)->Loop->Role != Piece::Tile;
    };
    if (Read.Writes || !Read.Lvalue->is(Kind::Access) || Read.Lvalue->Accessed->Name != Array ||
        !Read.Lvalue->Ty->isScalar() || llvm::any_of(Read.Loops, IsCold) ||
        Read.Loops.size() < Deepest)
      continue;
    const Packer Pack(Whole, Read);
    const auto Levels = llvm::seq<std::size_t>(0, Read.Loops.size());
    if (llvm::any_of(
            Levels, [&](std::size_t Level) { return Pack.isLanes(Level) && !Pack.follows(Level); }))
      continue;
    // A copy that is read more than once is worth a guard.
    for (const auto &[MayCap, Reused] :
         {std::pair(false, true), std::pair(true, true), std::pair(false, false)})
      for (const std::size_t Level : Levels) {
        const auto Part = Pack.tileAt(Level, MayCap);
        if (Part && (!Reused || Part->Dimensions.size() < Read.Loops.size() - Level)) {
          Pack.apply(*Part);
          return true;
        }
      }
    Unpackable = Read.Lvalue;
  }
  return false;
}

} // namespace

void pack(Nest &Whole, const std::string &Array) {
  NodeRef Unpackable;
  bool Packed = false;
  while (packNext(Whole, Array, Unpackable))
    Packed = true;
  if (Packed)
    return;
  if (!Unpackable)
    refuse(Reason::Shape, nullptr, "the innermost loops do not read '" + Array + "'");
  refuse(Reason::Shape, Unpackable,
         "'" + emit::describe(Unpackable) +
             "' must be read without a test, from a part that is not written meanwhile, and by "
             "loops that 'tile' has bounded");
}

} // namespace loopwright::transform
