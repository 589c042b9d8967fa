#include "transform/Clauses.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/InOrder.h"
#include "transform/Reorder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;
using directive::Argument;
using directive::Clause;
using directive::ClauseKind;

namespace {

[[noreturn]] void malformed(const std::string &Message) {
  refuse(Reason::Malformed, nullptr, Message);
}

Wide constantOf(const std::string &Text, const Context &Ctx) {
  const NodeRef Expression = Ctx.Around.resolve(Text, Ctx.LoopId);
  const auto Value = Expression->Ty->isIntegral() ? constantValue(Expression) : std::nullopt;
  if (!Value)
    malformed("'" + Text + "' is not an integer constant");
  return *Value;
}

unsigned countOf(const std::string &Text, const Context &Ctx, Wide Least = 0, Wide Most = 0) {
  const Wide Value = constantOf(Text, Ctx);
  if (Value < Least)
    malformed("'" + Text + "' must be at least " + toString(Least));
  if (Value > (Most ? Most : Ctx.Limits.MaxFactor))
    refuse(Reason::Limit, nullptr,
           toString(Value) + " is more than the limit of " +
               (Most ? toString(Most)
                     : std::to_string(Ctx.Limits.MaxFactor) + "; --max-factor raises it"));
  return static_cast<unsigned>(Value);
}

/// The names in `word(a, b)`, if the text has that form or is the bare word.
std::optional<std::vector<std::string>> argumentsOf(llvm::StringRef Text, llvm::StringRef Word) {
  if (!Text.consume_front(Word))
    return std::nullopt;
  Text = Text.trim();
  if (Text.empty())
    return std::vector<std::string>();
  if (!Text.consume_front("(") || !Text.consume_back(")"))
    return std::nullopt;
  std::vector<std::string> Names;
  for (const llvm::StringRef Name : llvm::split(Text, ','))
    Names.push_back(Name.trim().str());
  return Names;
}

NodeRef assumingPure(const NodeRef &Code, const std::vector<std::string> &Names) {
  return rewriteUp(Code, [&](const NodeRef &N) {
    const auto Matches = [&](const std::string &Name) {
      return N->Callee->Name == Name || llvm::StringRef(N->Callee->Name).ends_with("::" + Name);
    };
    if (!N->is(Kind::Call) || N->Callee->Summary || llvm::none_of(Names, Matches))
      return N;
    Function Pure = *N->Callee;
    Pure.Does = {};
    Node Call = *N;
    Call.Callee = std::make_shared<const Function>(std::move(Pure));
    Call.Does = {};
    return make(std::move(Call));
  });
}

NodeRef assume(const NodeRef &Loops, const std::string &Text, Context &Ctx) {
  if (const auto Names = argumentsOf(Text, "noalias")) {
    for (const std::string &Name : *Names)
      Ctx.Around.resolve(Name, Ctx.LoopId);
    Ctx.Given.AllDistinct |= Names->empty();
    Ctx.Given.Distinct.push_back(*Names);
  } else if (const auto Functions = argumentsOf(Text, "pure"); Functions && !Functions->empty()) {
    return assumingPure(Loops, *Functions);
  } else if (const auto Factor = argumentsOf(Text, "multiple"); Factor && !Factor->empty()) {
    Ctx.Given.TripMultiple = countOf(llvm::join(*Factor, ","), Ctx, 1, maximumOf(*intType()));
  } else if (Text == "independent") {
    return replace(Loops, [&](const NodeRef &N) -> NodeRef {
      if (!N->is(Kind::Loop))
        return nullptr;
      LoopInfo Info = *N->Loop;
      Info.Independent = true;
      return N->Loop->Id == Ctx.LoopId ? withInfo(N, Info) : N;
    });
  } else {
    Ctx.Given.Assumed.push_back(Ctx.Around.resolve(Text, Ctx.LoopId));
  }
  return Loops;
}

struct LoopSearch {
  const LoopIds &Ids;
  const std::string &Name;
  bool InColdPieces;
  std::vector<Path> Found = {};
  Path Position = {};

  void visit(const NodeRef &N) {
    if (N->is(Kind::Loop)) {
      const Piece Role = N->Loop->Role;
      const bool Matches =
          Name.empty() ? Role == Piece::Main
                       : counterName(N) == Name && (Role == Piece::Main || Role == Piece::Tile);
      if (Matches && Ids.contains(N->Loop->Id))
        return Found.push_back(Position);
      if (Role != Piece::Main && Role != Piece::Tile &&
          (!InColdPieces || Ids.contains(N->Loop->Id)))
        return;
    }
    for (std::size_t Index = N->Children.size(); Index-- > 0;) {
      Position.push_back(Index);
      if (N->child(Index) && !N->child(Index)->is(Kind::Macro))
        visit(N->child(Index));
      Position.pop_back();
    }
  }
};

std::vector<Path> loopsNamed(const NodeRef &Tree, const LoopIds &Ids, const std::string &Name,
                             bool InColdPieces = false) {
  std::vector<Path> Found = findLoops(Tree, Ids, Name, InColdPieces);
  if (Found.empty() && !Name.empty()) {
    const NodeRef Stepped = find(Tree, [&](const NodeRef &N) {
      const bool Changes = N->is(Kind::Step) || N->is(Kind::Assign);
      const VariableRef Var = Changes ? namedVariable(N->child(0)) : nullptr;
      return Var && Var->Name == Name;
    });
    if (Stepped)
      refuse(Reason::NotCounted, Stepped,
             "'" + Name + "' is not stepped in a for loop's increment");
    malformed("no loop here has the counter '" + Name + "'");
  }
  if (Found.empty())
    refuse(Reason::Shape, nullptr, "an earlier clause has left no loop");
  return Found;
}

/// Applies the change to each of the loops that takes it. At least one must.
void forEachLoop(Nest &Whole, const std::vector<Path> &Loops,
                 llvm::function_ref<void(const Path &)> Change) {
  if (Loops.size() == 1)
    return Change(Loops.front());
  std::vector<std::pair<unsigned, Refusal>> Failures;
  for (const Path &Position : Loops) {
    const Nest Before = Whole;
    try {
      Change(Position);
    } catch (const Refusal &Why) {
      Whole = Before;
      Failures.emplace_back(Why.Why == Reason::Shape ? 0 : loopDepth(Whole.at(Position)), Why);
    }
  }
  if (Failures.size() == Loops.size())
    throw Refusal(std::ranges::max_element(Failures, {}, [](const auto &Each) {
                    return Each.first;
                  })->second);
  for (const auto &[Weight, Why] : Failures)
    if (Why.Why != Reason::Shape)
      Whole.Ctx->Remarks.push_back("one loop stays as it is: " + Why.Message);
}

bool isInside(const Path &Inner, const Path &Outer) {
  return Inner.size() > Outer.size() && std::equal(Outer.begin(), Outer.end(), Inner.begin());
}

/// The loops with these names that lie around each other at or below Top. An empty name stands for
/// the next loop inward. Of several candidates, the one that leads deepest is taken.
std::vector<Path> chainOf(const Nest &Whole, const LoopIds &Ids, const Path &Top,
                          const std::vector<std::string> &Names) {
  std::vector<std::vector<Path>> Chains = {{}};
  for (const std::string &Name : Names) {
    std::vector<std::vector<Path>> Longer;
    for (const std::vector<Path> &Chain : Chains) {
      std::vector<Path> Candidates = {Top};
      if (!Name.empty()) {
        Candidates = loopsNamed(Whole.tree(), Ids, Name);
      } else if (!Chain.empty()) {
        Candidates = findLoops(Whole.at(Chain.back())->body(), Ids, "");
        for (Path &Inner : Candidates) {
          Inner.insert(Inner.begin(), 3);
          Inner.insert(Inner.begin(), Chain.back().begin(), Chain.back().end());
        }
      }
      for (const Path &Next : Candidates) {
        const auto Nests = [&](const Path &Other) {
          return isInside(Next, Other) || isInside(Other, Next);
        };
        if ((Next == Top || Nests(Top)) && llvm::all_of(Chain, Nests))
          Longer.emplace_back(Chain).push_back(Next);
      }
    }
    Chains = std::move(Longer);
  }
  if (Chains.empty())
    refuse(Reason::Shape, Whole.at(Top),
           "there are not " + std::to_string(Names.size()) + " such loops around each other");
  return *std::ranges::max_element(Chains, {}, [&](const std::vector<Path> &Chain) {
    unsigned Depth = 0;
    for (const Path &Loop : Chain)
      Depth += loopDepth(Whole.at(Loop));
    return Depth;
  });
}

void applyInterchange(Nest &Whole, const Clause &What, const LoopIds &Ids, const Path &Top) {
  std::vector<std::string> Names;
  for (const Argument &Each : What.Arguments)
    Names.push_back(Each.Text);
  std::vector<Path> Order =
      chainOf(Whole, Ids, Top, Names.empty() ? std::vector<std::string>(2) : Names);
  if (Names.empty())
    std::swap(Order[0], Order[1]);
  interchange(Whole, Order);
}

void applyTile(Nest &Whole, const Clause &What, const LoopIds &Ids, const Path &Top) {
  constexpr Wide LargestTile = 1 << 20;
  std::vector<std::string> Names;
  for (const Argument &Each : What.Arguments)
    Names.push_back(Each.Loop);
  const std::vector<Path> Loops = chainOf(Whole, Ids, Top, Names);
  std::vector<TileSide> Sides;
  for (const auto &[Loop, Each] : llvm::zip(Loops, What.Arguments))
    Sides.push_back({Loop, countOf(Each.Text, *Whole.Ctx, 1, LargestTile)});
  const Path &Outermost = *std::ranges::min_element(Loops, {}, &Path::size);
  tile(Whole, Sides, Loops.size() == 1 && isInside(Outermost, Top) ? Top : Outermost);
}

/// Whether each named loop is inside the one before it, and has a range of its own.
bool isRectangularInward(Nest &Whole, const LoopIds &Ids, const std::vector<std::string> &Names) {
  Path Outer;
  for (const std::string &Name : Names) {
    const std::vector<Path> Loops = loopsNamed(Whole.tree(), Ids, Name);
    if (Loops.size() != 1 || !isInside(Loops[0], Outer) ||
        !Whole.Facts.isInvariant(Whole.target(Loops[0]).Values.runs()) ||
        !Whole.Facts.isInvariant(Whole.target(Loops[0]).Values.First))
      return false;
    Outer = Loops[0];
  }
  return true;
}

void applyJam(Nest &Whole, const Clause &What, const LoopIds &Ids) {
  std::vector<std::string> Names;
  for (const Argument &Each : What.Arguments)
    Names.push_back(Each.Loop);
  if (Names.size() > 1 && llvm::is_contained(Names, ""))
    for (auto [Name, Loop] :
         llvm::zip(Names, chainOf(Whole, Ids, loopsNamed(Whole.tree(), Ids, "").back(), Names)))
      Name = counterName(Whole.at(Loop));
  std::vector<std::pair<std::string, Argument>> Levels;
  for (const auto &[Name, Each] : llvm::zip(Names, What.Arguments))
    Levels.emplace_back(Name, Each);
  // Inner levels first give the copies in the source's order, which compilers vectorise best. But a
  // jammed loop has a step, and can then be fused only if its start is fixed.
  if (Names.size() > 1 && isRectangularInward(Whole, Ids, Names))
    std::ranges::reverse(Levels);
  for (const auto &[Name, Each] : Levels)
    forEachLoop(
        Whole, loopsNamed(Whole.tree(), Ids, Name), [&, &Each = Each](const Path &Position) {
          const Target Loop = Whole.target(Position);
          const auto Trips = withValues(Loop.Values.trips()).constant();
          if (Each.Text == "full" && !Trips)
            refuse(Reason::NotCounted, Loop.Loop,
                   "the trip count of " + Loop.quotedName() + " is not a constant");
          const unsigned Factor = countOf(
              Each.Text == "full" ? toString(std::max<Wide>(*Trips, 0)) : Each.Text, *Whole.Ctx);
          if (Factor > 1)
            jam(Whole, Loop,
                Trips > 1 ? static_cast<unsigned>(std::min<Wide>(Factor, *Trips)) : Factor);
        });
}

void applySkew(Nest &Whole, const Clause &What, const LoopIds &Ids) {
  const Argument &By = What.Arguments[1];
  const std::string &Name = By.Loop.empty() ? By.Text : By.Loop;
  const Wide Factor = By.Loop.empty() ? 1 : constantOf(By.Text, *Whole.Ctx);
  const std::vector<Path> Outer = loopsNamed(Whole.tree(), Ids, Name);
  forEachLoop(
      Whole, loopsNamed(Whole.tree(), Ids, What.Arguments[0].Text), [&](const Path &Position) {
        const auto Around =
            llvm::find_if(Outer, [&](const Path &Loop) { return isInside(Position, Loop); });
        if (Around == Outer.end())
          refuse(Reason::Shape, Whole.at(Position), "this loop is not inside '" + Name + "'");
        skew(Whole, Whole.target(Position), Whole.target(*Around).Values.Counter, Factor);
      });
}

Span explicitRange(const Clause &What, const Target &Loop, Nest &Whole) {
  const Context &Ctx = *Whole.Ctx;
  const auto Limit = [&](const std::string &Text) {
    const NodeRef Expression = Ctx.Around.resolve(Text, Ctx.LoopId);
    if (!Expression->Ty->isIntegral())
      malformed("the limit '" + Text + "' is not an integer");
    const Value Own = valueOf(Expression, Loop.Before, Names::Keep);
    if (Loop.Before.Nest->canEvaluate(Own.Is) &&
        llvm::all_of(Own.Needs, [&](const Poly &Need) { return Loop.Before.implies(Need); }))
      return Own.Is;
    if (!isPure(Expression))
      malformed("the limit '" + Text + "' has a side effect");
    return Poly::of(Whole.evaluatedOnce(Expression));
  };
  return {Limit(What.Arguments[0].Text), Limit(What.Arguments[1].Text) - 1};
}

/// The loop that a clause with at most one loop names; empty for the directive's own.
std::string loopNameOf(const Clause &What) {
  if (What.Arguments.empty())
    return "";
  const Argument &First = What.Arguments.front();
  const bool Bare = What.Kind == ClauseKind::Vectorize || What.Kind == ClauseKind::Distribute ||
                    What.Kind == ClauseKind::Reverse ||
                    (What.Kind == ClauseKind::Split && What.Arguments.size() == 1);
  return First.Loop.empty() && Bare ? First.Text : First.Loop;
}

NodeRef inOrder(const NodeRef &Loop, const Clause &What, Context &Ctx) {
  if (Loop->Loop->OwnedByPragma)
    refuse(Reason::OwnedByPragma, Loop,
           "the OpenMP or OpenACC pragma before this loop needs it to stay one plain loop");
  if (What.Kind == ClauseKind::Unswitch)
    return unswitch(Loop, Ctx);
  const std::string &First = What.Arguments.front().Text;
  if (What.Kind == ClauseKind::Peel)
    return peel(Loop, countOf(First, Ctx),
                What.Arguments.size() > 1 ? countOf(What.Arguments[1].Text, Ctx) : 0, Ctx);
  if (First == "full")
    return unrollFully(Loop, Ctx);
  const unsigned Factor = countOf(First, Ctx);
  return Factor > 1 ? unroll(Loop, Factor, Ctx) : Loop;
}

} // namespace

LoopIds loopIdsIn(const NodeRef &Code) {
  LoopIds Ids;
  forEach(Code, [&](const NodeRef &N) {
    if (N->is(Kind::Loop) && N->Loop->Id)
      Ids.insert(N->Loop->Id);
  });
  return Ids;
}

std::vector<Path> findLoops(const NodeRef &Tree, const LoopIds &Ids, const std::string &Name,
                            bool InColdPieces) {
  LoopSearch Search{Ids, Name, InColdPieces};
  Search.visit(Tree);
  return Search.Found;
}

NodeRef applySettings(const NodeRef &Loops, const std::vector<Clause> &Clauses, Context &Ctx) {
  NodeRef Result = Loops;
  for (const Clause &Each : Clauses) {
    Ctx.Given.Reassociate |= Each.Kind == ClauseKind::Reassociate;
    for (const Argument &Own : Each.Arguments) {
      if (Each.Kind == ClauseKind::Reassociate)
        Ctx.Given.Accumulators = countOf(Own.Text, Ctx, 1);
      if (Each.Kind == ClauseKind::Assume)
        Result = assume(Result, Own.Text, Ctx);
      Ctx.Given.RemainderFirst |= Each.Kind == ClauseKind::Remainder && Own.Text == "prolog";
      Ctx.Given.RemainderUnrolled |= Each.Kind == ClauseKind::Remainder && Own.Text == "unrolled";
    }
  }
  return Result;
}

Engine engineOf(const Clause &What) {
  switch (What.Kind) {
  case ClauseKind::Remainder:
  case ClauseKind::Assume:
  case ClauseKind::Reassociate:
    return Engine::Setting;
  case ClauseKind::Unroll:
  case ClauseKind::Peel:
  case ClauseKind::Unswitch:
    return Engine::InOrder;
  case ClauseKind::Split:
    return Engine::Ranges;
  default:
    return Engine::Reorders;
  }
}

unsigned applyToNest(Nest &Whole, const Clause &What, const LoopIds &Ids) {
  const Context &Ctx = *Whole.Ctx;
  const auto OnEach = [&](const std::string &Name,
                          llvm::function_ref<void(const Target &)> Change) {
    forEachLoop(Whole, loopsNamed(Whole.tree(), Ids, Name),
                [&](const Path &Position) { Change(Whole.target(Position)); });
  };
  const auto OnChains = [&](auto Change) {
    forEachLoop(Whole, loopsNamed(Whole.tree(), Ids, ""),
                [&](const Path &Top) { Change(Whole, What, Ids, Top); });
  };
  const std::string Name = loopNameOf(What);
  unsigned Removed = 0;
  switch (What.Kind) {
  case ClauseKind::Split:
    OnEach(Name, [&](const Target &Loop) {
      if (Loop.Loop->Loop->OwnedByPragma)
        refuse(Reason::OwnedByPragma, Loop.Loop,
               "the OpenMP or OpenACC pragma before this loop needs it to stay one plain loop");
      Removed += split(Whole, Loop,
                       What.Arguments.size() == 2 ? std::optional(explicitRange(What, Loop, Whole))
                                                  : std::nullopt);
    });
    break;
  case ClauseKind::Peel:
    OnEach(Name, [&](const Target &Loop) {
      splitEnds(Whole, Loop, countOf(What.Arguments[0].Text, Ctx),
                What.Arguments.size() > 1 ? countOf(What.Arguments[1].Text, Ctx) : 0);
    });
    break;
  case ClauseKind::Jam:
    applyJam(Whole, What, Ids);
    break;
  case ClauseKind::Interchange:
    OnChains(applyInterchange);
    break;
  case ClauseKind::Tile:
    OnChains(applyTile);
    break;
  case ClauseKind::Distribute:
    OnEach(Name, [&](const Target &Loop) { distribute(Whole, Loop); });
    break;
  case ClauseKind::Fuse:
    fuse(Whole, Whole.target(loopsNamed(Whole.tree(), Ids, "").back()));
    break;
  case ClauseKind::Reverse:
    OnEach(Name, [&](const Target &Loop) { reverse(Whole, Loop); });
    break;
  case ClauseKind::Skew:
    applySkew(Whole, What, Ids);
    break;
  case ClauseKind::Pack:
    for (const Argument &Each : What.Arguments)
      pack(Whole, Each.Text);
    break;
  case ClauseKind::Vectorize: {
    const bool Counted = !What.Arguments.empty() && !What.Arguments[0].Loop.empty();
    const int Lanes = Counted ? static_cast<int>(countOf(What.Arguments[0].Text, Ctx, 2)) : -1;
    OnEach(Name, [&](const Target &Loop) { vectorize(Whole, Loop, Lanes); });
    break;
  }
  default:
    refuse(Reason::Internal, nullptr,
           "'" + directive::nameOf(What.Kind).str() + "' is not a clause for a nest");
  }
  return Removed;
}

NodeRef applyInOrder(const NodeRef &Tree, const Clause &What, const LoopIds &Ids, bool InColdPieces,
                     Context &Ctx) {
  NodeRef Result = Tree;
  for (const Path &Position : loopsNamed(Tree, Ids, loopNameOf(What), InColdPieces))
    Result = replacedAt(Result, Position, inOrder(nodeAt(Result, Position), What, Ctx));
  return Result;
}

} // namespace loopwright::transform
