// Turns `a[i * n + j]` into the subscripts [i][j]. That is right if the part below each pitch
// varies by less than the pitch, which is proved or guarded.
#include "analysis/Use.h"

#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace loopwright::analysis {

using namespace ir;

namespace {

/// One index of one use.
struct Slot {
  Use *In;
  Poly Index;
  std::vector<std::optional<Poly>> Parts = {};
};

/// A 64-bit subscript can wrap only if a leaf is huge. One that counts a loop's trips is not, or
/// the nest would not end; and for reading alone, addresses wrap as the subscript does.
bool wrapsHarmlessly(const Poly &Need, const Use &Of, bool Written) {
  if (Need.constantTerm() < (static_cast<Wide>(1) << 62))
    return false;
  const auto CountsTrips = [&](const NodeRef &Leaf) {
    return llvm::any_of(Of.At.Loops, [&](const Range &Loop) {
      const Poly Own = Poly::leaf(Leaf);
      return Loop.First.constant() && (Own == Loop.counter() || (Loop.Limit - Own).constant());
    });
  };
  return !Written ||
         (Of.At.Exact && !Need.anyLeaf([&](const NodeRef &Leaf) { return !CountsTrips(Leaf); }));
}

bool isFaithful(const Use &Of, bool Written) {
  std::vector<Poly> Needs;
  llvm::copy_if(Of.Where->Needs, std::back_inserter(Needs),
                [&](const Poly &Need) { return !wrapsHarmlessly(Need, Of, Written); });
  for (const Step &Next : Of.Where->Steps)
    if (Next.Within && Next.Within->Count) {
      Needs.push_back(Next.Index);
      Needs.push_back(*Next.Within->Count - 1 - Next.Index);
    }
  return Of.At.requireAll(Needs);
}

/// The run-time factors of the counters, the largest first. Empty if two counters multiply.
std::optional<std::vector<Poly>> pitchesOf(const std::vector<Slot> &Slots) {
  std::vector<Poly> Pitches;
  for (const Slot &Each : Slots) {
    const Premises &Nest = *Each.In->At.Nest;
    std::vector<AtomRef> Moving;
    for (const Range &Loop : Each.In->At.Loops)
      Moving.push_back(Loop.counter().atom());
    for (const auto &[Factors, Coefficient] : Each.Index.terms())
      llvm::copy_if(Factors, std::back_inserter(Moving),
                    [&](const AtomRef &Factor) { return !Nest.isInvariant(polyOf(Factor)); });
    for (const AtomRef &Factor : Moving) {
      Poly Pitch = divide(Each.Index, polyOf(Factor)).Quotient;
      if (!Nest.isInvariant(Pitch))
        return std::nullopt;
      if (Pitch.constant())
        continue;
      Pitch = Pitch * (Pitch.terms().begin()->second < 0 ? -1 : 1);
      const auto Same = llvm::find_if(Pitches, [&](const Poly &Known) {
        return Poly(Known.terms().begin()->first, 1) == Poly(Pitch.terms().begin()->first, 1);
      });
      if (Same == Pitches.end())
        Pitches.push_back(Pitch);
      else if (divide(Pitch, *Same).Remainder != 0 &&
               divide(Pitch, contentOf(Pitch)).Quotient == divide(*Same, contentOf(*Same)).Quotient)
        *Same = divide(Pitch, contentOf(Pitch)).Quotient;
      else if (Pitch.terms().size() < Same->terms().size())
        *Same = Pitch;
    }
  }
  std::multimap<std::size_t, Poly, std::greater<>> ByDegree;
  for (const Poly &Pitch : Pitches)
    ByDegree.emplace(Pitch.terms().begin()->first.size(), Pitch);
  const auto Sorted = llvm::make_second_range(ByDegree);
  return std::vector<Poly>(Sorted.begin(), Sorted.end());
}

/// Divides so that the rest typically lies in [0, Pitch): `i * n + n - 1 - j` is [i][n - 1 - j].
Division rowAndColumn(const Poly &Index, const Poly &Pitch, const Site &At) {
  Division Parts = divide(Index, Pitch);
  const auto Low = At.hull(Parts.Remainder, Side::Lower);
  const auto High = At.hull(Parts.Remainder, Side::Upper);
  if (!Low || !High)
    return Parts;
  // Only the leaves that the pitch is made of, or that the rest moves by, are large.
  const auto Guess = [&](const NodeRef &Leaf) {
    const auto Same = [&](const NodeRef &Other) { return sameMeaning(Leaf, Other); };
    return Pitch.anyLeaf(Same) ? 1000.0 : (*High - *Low).anyLeaf(Same) ? 100.0 : 1.0;
  };
  const double Size = estimate(Pitch, Guess);
  const double Middle = (estimate(*Low, Guess) + estimate(*High, Guess)) / 2;
  const double Rows = Size > 0 ? std::floor(Middle / Size + 0.2) : 0;
  const Poly Carry = std::abs(Rows) < 8 ? static_cast<Wide>(Rows) : 0;
  return {Parts.Quotient + Carry, Parts.Remainder - Carry * Pitch};
}

/// Splits off one dimension, if all that is left stays within the pitch.
bool splitOff(std::vector<Slot> &Slots, const Poly &Pitch) {
  std::optional<Span> Rest;
  const Site Entry{Slots.front().In->At.Nest};
  for (Slot &Each : Slots) {
    const auto [Row, Column] = rowAndColumn(Each.Index, Pitch, Each.In->At);
    Each.Parts.emplace_back(Row);
    Each.Index = Column;
    const auto Low = Each.In->At.hull(Column, Side::Lower);
    const auto High = Each.In->At.hull(Column, Side::Upper);
    if (!Low || !High)
      return false;
    Rest = Rest ? Span{Entry.simplified(minOf(Rest->Low, *Low)),
                       Entry.simplified(maxOf(Rest->High, *High))}
                : Span{*Low, *High};
  }
  return Rest && Entry.require(Pitch - 1 - Rest->High + Rest->Low);
}

void delinearize(std::vector<Slot> &Slots, Premises &Nest) {
  const std::size_t ChecksBefore = Nest.Checks.size();
  const auto Pitches = pitchesOf(Slots);
  const bool Recovered =
      Pitches && llvm::all_of(*Pitches, [&](const Poly &Pitch) { return splitOff(Slots, Pitch); });
  if (!Recovered)
    Nest.Checks.resize(ChecksBefore);
  for (Slot &Each : Slots)
    if (Recovered)
      Each.Parts.emplace_back(Each.Index);
    else
      Each.Parts = {std::nullopt};
}

} // namespace

void recoverShape(const UsedArray &Used) {
  // Indices are comparable if the same members lead to them.
  std::map<std::string, std::vector<Slot>> Positions;
  std::map<std::string, Wide> Members;
  const auto ForEachStep = [](const Use &Of, const auto &Visit) {
    std::string Key;
    for (const Step &Next : Of.Where->Steps) {
      Key += Next.Is == Step::Form::Member ? "." + Next.Written->Text : "[]";
      Visit(Next, Key);
    }
  };
  std::vector<Use *> Faithful;
  llvm::copy_if(Used.Uses, std::back_inserter(Faithful),
                [&](const Use *Each) { return isFaithful(*Each, Used.Memory->Written); });
  for (Use *Each : Used.Uses)
    Each->Subscripts = {std::nullopt};
  for (Use *Each : Faithful)
    ForEachStep(*Each, [&](const Step &Next, const std::string &Key) {
      if (Next.Is == Step::Form::Element)
        Positions[Key].push_back({Each, Next.Index});
    });
  for (auto &[Key, Slots] : Positions)
    if (llvm::any_of(Slots, [](const Slot &Each) { return Each.In->Stores; }))
      delinearize(Slots, *Slots.front().In->At.Nest);
    else
      for (Slot &Each : Slots)
        Each.Parts = {Each.Index};

  for (Use *Each : Faithful) {
    Each->Subscripts.clear();
    ForEachStep(*Each, [&](const Step &Next, const std::string &Key) {
      if (Next.Is == Step::Form::Member)
        Each->Subscripts.emplace_back(Members.try_emplace(Key, Members.size()).first->second);
      else if (Next.Is == Step::Form::Element)
        llvm::append_range(Each->Subscripts, llvm::find_if(Positions[Key], [&](const Slot &Own) {
                                               return Own.In == Each;
                                             })->Parts);
    });
    if (Each->Where->Inexact)
      Each->Subscripts.emplace_back(std::nullopt);
    for (std::optional<Poly> &Subscript : Each->Subscripts)
      if (Subscript && Subscript->anyLeaf(isUnknown))
        Subscript.reset();
  }
}

} // namespace loopwright::analysis
