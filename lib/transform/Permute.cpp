// interchange and tile. Both come down to swapping a loop with the one inside it:
//
// for (i = 0; i < n; i++)             for (j = 0; j < m; j++)
//   for (j = i; j < m; j++)     =>      for (i = 0; i < min(n, j + 1); i++)
//
// Statements beside the inner loop first get loops of their own. A test around it is in the way.
#include "transform/Reorder.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Locals.h"
#include "transform/Narrow.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The loops around one innermost body, which a marker keeps track of while they change.
class Chain {
public:
  Chain(Nest &Whole, const Path &Deepest) : Whole(Whole), Marker(comment("")) {
    const NodeRef Loop = Whole.target(Deepest).Loop;
    Nodes Body = Loop->body()->Children;
    Body.push_back(Marker);
    Whole.replace(Deepest, withBody(Loop, block(Body)));
  }

  std::vector<Path> loops() const {
    std::vector<Path> Found;
    Path Position;
    for (NodeRef N = Whole.tree(); N != Marker;) {
      if (N->is(Kind::Loop))
        Found.push_back(Position);
      const auto Next = llvm::find_if(N->Children, [&](const NodeRef &Child) {
        return find(Child, [&](const NodeRef &Part) { return Part == Marker; }) != nullptr;
      });
      Position.push_back(Next - N->Children.begin());
      N = *Next;
    }
    return Found;
  }

  VariableRef counterAt(const Path &Loop) const {
    const auto Form = headerOf(Whole.at(Loop));
    return Form ? Form->Counter : nullptr;
  }

  std::size_t levelOf(const VariableRef &Counter) const {
    const std::vector<Path> All = loops();
    return llvm::find_if(All, [&](const Path &Loop) { return counterAt(Loop) == Counter; }) -
           All.begin();
  }

  /// Makes these the order of the loops from the outermost of them inward.
  void arrange(const std::vector<VariableRef> &Order, const std::string &Change) {
    for (auto Next = Order.begin(); Next != Order.end(); ++Next)
      while (std::any_of(Next + 1, Order.end(),
                         [&](const VariableRef &Later) { return levelOf(Later) < levelOf(*Next); }))
        raise(*Next, Change);
    Path Body = loops().back();
    Body.push_back(3);
    Nodes Statements = Whole.at(Body)->Children;
    llvm::erase(Statements, Marker);
    Whole.replace(Body, block(Statements));
  }

private:
  /// Moves the loop one level out, or clears the way for that.
  void raise(const VariableRef &Counter, const std::string &Change) {
    const std::vector<Path> All = loops();
    const Path &Position = All[levelOf(Counter)];
    const Target Outer = Whole.target(All[levelOf(Counter) - 1]);
    const Target Inner = Whole.target(Position);
    const unsigned Index = Position[Outer.Position.size() + 1];
    Nodes Beside = Outer.Loop->body()->Children;
    if (Beside[Index]->is(Kind::Block)) {
      Path Braces = Position;
      Braces.resize(Outer.Position.size() + 2);
      return Whole.replace(Braces, sequence(Beside[Index]->Children));
    }
    if (!Beside[Index]->is(Kind::Loop))
      refuse(Reason::Shape, Beside[Index],
             "this stands between " + Outer.quotedName() + " and " + Inner.quotedName() +
                 ", so they cannot change places");
    Beside.erase(Beside.begin() + Index);
    const Definitions Stable = stableLocals(Outer.Loop->body(), Whole.tree(), Whole.Facts);
    if (!llvm::all_of(Beside, [&](const NodeRef &N) {
          return N->is(Kind::Trivia) || (N->is(Kind::Declare) && Stable.contains(N->Var));
        }))
      return isolate(Whole, Outer, Index);
    swap(Outer, Inner, std::move(Beside), Change);
  }

  void swap(const Target &Outer, const Target &Inner, Nodes Locals, const std::string &Change) {
    const Dependences Order = Whole.dependences(Outer);
    Order.preserve(
        [&](const Reference &A, const Reference &B) {
          return sharedLoops(A, B) < 2
                     ? never()
                     : atLeastZero(Order.ahead(A, 0) - 1) && atLeastZero(-Order.ahead(A, 1) - 1);
        },
        Change, "'skew' may make it legal");
    const Site Between = Outer.inside();
    const Range &Values = Inner.Values;
    const Variables Counters = Inner.inside().counters();
    const auto Unmovable = [&](const NodeRef &Leaf) {
      return !(Leaf->is(Kind::Load) && Counters.contains(loadedVariable(Leaf))) &&
             !Whole.Facts.conditionsToEvaluate(Leaf);
    };
    std::vector<Poly> Conditions;
    for (const Poly &Side : {Values.distance(Values.First, Values.counter()),
                             Values.distance(Values.counter(), Values.Limit) - 1})
      for (const Poly &Part : minimumParts(Side)) {
        const auto Slope = Part.coefficientOf(Outer.Values.Counter);
        if (!Slope || !Slope->constant() || Part.anyLeaf(Unmovable))
          refuse(Reason::Shape, Inner.Loop,
                 "the bounds of " + Inner.quotedName() + " are not linear in " +
                     Outer.quotedName());
        if (*Slope != 0)
          Conditions.push_back(Part);
      }
    if (Values.stride() > 1 && Values.First.dependsOn(Outer.Values.Counter))
      refuse(Reason::Shape, Inner.Loop,
             Inner.quotedName() + " has a step and a start that depends on " + Outer.quotedName());

    const std::size_t Level = Outer.Before.Loops.size();
    const auto End = [&](const Poly &P, bool Far) {
      return Outer.Before.simplified(
          *Between.bound(P, Far == (Values.Step > 0) ? Side::Upper : Side::Lower, Level));
    };
    const Range Hull = Values.between(End(Values.First, false), End(Values.Limit, true));
    const bool Runs = Whole.prefer(Outer.Values.runs(), Outer.Before);
    const auto InHeader = [&](const NodeRef &Local) {
      return Local->Var && (mentions(Inner.Loop->init(), Local->Var) ||
                            mentions(Inner.Loop->condition(), Local->Var));
    };
    const bool KeepsHeader = Conditions.empty() && Runs && llvm::none_of(Locals, InHeader) &&
                             !mentions(Inner.Loop->init(), Outer.Values.Counter) &&
                             !mentions(Inner.Loop->condition(), Outer.Values.Counter);
    llvm::append_range(Locals, Inner.Loop->body()->Children);
    const NodeRef Body = block(std::move(Locals));
    const NodeRef Sunk =
        Conditions.empty()
            ? withBody(Outer.Loop, Body)
            : loopOver(narrowed(Outer.Values, Conditions, inside(Inner.Loop, Hull, Outer.Before)),
                       Body, *Outer.Loop->Loop);
    LoopInfo Info = *Inner.Loop->Loop;
    Info.Independent = false;
    const NodeRef Raised = KeepsHeader ? withInfo(withBody(Inner.Loop, block({Sunk})), Info)
                                       : loopOver(Hull, block({Sunk}), Info);
    // Only where the outer loop runs has the original shown that the inner counter's values fit.
    const Type &Ty = *Values.Counter->Ty;
    const bool Safe =
        Runs || (Outer.Before.fits(Hull.First, Ty) && Outer.Before.fits(Hull.exit(), Ty));
    Whole.replace(Outer.Position, Safe ? Raised : Whole.ifRuns(Outer.Values, Outer.Before, Raised));
  }

  Nest &Whole;
  NodeRef Marker;
};

const Path &deepestOf(const std::vector<Path> &Loops) {
  return *std::ranges::max_element(Loops, {}, &Path::size);
}

void checkDeclares(const Target &Loop) {
  if (!headerOf(Loop.Loop)->DeclaresCounter)
    refuse(Reason::InMacro, Loop.Loop, "the counter is named in a way that cannot be rewritten");
}

} // namespace

void stripMine(Nest &Whole, const Target &Loop, unsigned Size, const Poly &Origin) {
  const Range &Values = Loop.Values;
  const Wide Step = Values.Step * Size;
  const auto Room = [&](const Type &Ty) {
    return Values.distance(Values.Limit + Step, Step > 0 ? maximumOf(Ty) : minimumOf(Ty));
  };
  TypeRef Ty = promoted(Values.Counter->Ty);
  if ((Step < 0 && !Ty->Signed) || !Loop.Before.fits(Origin, *Ty) ||
      !(Loop.Before.implies(Room(*Ty)) ||
        (Whole.prefer(Loop.Before.hull(Room(*Ty), Side::Lower).value_or(-1), Whole.entry())))) {
    Ty = Whole.Ctx->dialect().widestType(Step < 0 || Ty->Signed || Ty->bits() < 64);
    if (!Loop.Before.requireAll({Room(*Ty), maximumOf(*Ty) - Origin, Origin - minimumOf(*Ty)}))
      refuse(Reason::Limit, Loop.Loop,
             "a counter over the tiles of " + Loop.quotedName() + " could overflow");
  }
  const std::string Name = counterName(Loop.Loop) + "_tile";
  const Range Tiles{newVariable(Name, withConst(Ty, false)), Origin, Values.Limit, Step,
                    Values.Independent};
  const Range Points = Values.between(
      Origin == Values.First ? Tiles.counter() : Values.later(Tiles.counter(), Values.First),
      Values.earlier(Tiles.counter() + Step, Values.Limit));
  const LoopInfo &Info = *Loop.Loop->Loop;
  Whole.replace(
      Loop.Position,
      loopOver(
          Tiles, block({loopOver(Points, Loop.Loop->body(), Info)}),
          {.Id = Info.Id, .Role = Piece::Tile, .Alias = Name, .Independent = Info.Independent}));
}

void interchange(Nest &Whole, const std::vector<Path> &NewOrder) {
  Chain Loops(Whole, deepestOf(NewOrder));
  std::vector<VariableRef> Order;
  auto Next = NewOrder.begin();
  for (const Path &Loop : Loops.loops()) {
    const bool Named = llvm::is_contained(NewOrder, Loop);
    if (!Named && Order.empty())
      continue;
    checkDeclares(Whole.target(Loop));
    Order.push_back(Loops.counterAt(Named ? *Next++ : Loop));
  }
  Loops.arrange(Order, "interchanging the loops");
}

void tile(Nest &Whole, const std::vector<TileSide> &Sides, const Path &Top) {
  std::vector<Path> Named;
  for (const TileSide &Side : Sides)
    Named.push_back(Side.Loop);
  Chain Loops(Whole, deepestOf(Named));
  std::vector<VariableRef> Order(Sides.size());
  std::vector<Path> All = Loops.loops();
  llvm::erase_if(All, [&](const Path &Loop) { return Loop.size() < Top.size(); });
  for (const Path &Loop : All) {
    checkDeclares(Whole.target(Loop));
    Order.push_back(Loops.counterAt(Loop));
  }
  const std::size_t TopLevel = Whole.target(Top).Before.Loops.size();
  // From the innermost, so that the other positions stay valid.
  for (const Path &Position : llvm::reverse(All)) {
    const std::size_t Index = llvm::find(Named, Position) - Named.begin();
    if (Index == Named.size())
      continue;
    const Target Loop = Whole.target(Position);
    const auto Origin = Loop.Before.bound(
        Loop.Values.First, Loop.Values.Step > 0 ? Side::Lower : Side::Upper, TopLevel);
    if (!Origin || (*Origin != Loop.Values.First && Loop.Values.stride() > 1))
      refuse(Reason::Shape, Loop.Loop,
             "the tiles of " + Loop.quotedName() + " have no fixed origin");
    stripMine(Whole, Loop, Sides[Index].Size, *Origin);
    Order[Index] = Loops.counterAt(Position);
  }
  Loops.arrange(Order, "tiling");
}

} // namespace loopwright::transform
