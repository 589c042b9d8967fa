#include "transform/Session.h"

#include "ir/Build.h"
#include "transform/Reorder.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::Depth;
using directive::Clause;
using directive::ClauseKind;

namespace {

class Session {
public:
  Session(std::vector<Step> Steps, llvm::function_ref<NodeRef(const NodeRef &)> Afterwards)
      : Steps(std::move(Steps)), Afterwards(Afterwards), Shared(this->Steps.back().Ctx) {
    // What is assumed of the outermost loop holds for all that happens in it.
    for (const Step &Each : this->Steps) {
      if (!Each.Outermost)
        continue;
      Shared.Given.Reassociate |= Each.Ctx.Given.Reassociate;
      Shared.Given.AllDistinct |= Each.Ctx.Given.AllDistinct;
      llvm::append_range(Shared.Given.Distinct, Each.Ctx.Given.Distinct);
      llvm::append_range(Shared.Given.Assumed, Each.Ctx.Given.Assumed);
    }
  }

  Applied run(const NodeRef &Loops, Depth How, const Nest *Prepared) {
    Result.Remarks.assign(Steps.size(), {});
    std::optional<Nest> Whole;
    blaming(lastStepOf(Engine::Ranges),
            [&] { Whole = Prepared ? *Prepared : Nest(Loops, Shared, How); });
    Whole->Ctx = &Shared;
    for (std::size_t Index = 0; Index < Steps.size(); ++Index)
      blaming(Index, [&] { change(*Whole, Index); });
    blaming(lastStepOf(Engine::Ranges), [&] {
      Whole->wrapReductions();
      if (Whole->Promotes) {
        slideWindows(*Whole);
        promote(*Whole);
      }
      finishVectors(*Whole);
      Whole->wrapReductions();
      const auto [Statement, Guard] =
          Whole->finish([&](const NodeRef &Fast) { return inOrder(Afterwards(Fast)); });
      Result.Statement = Statement;
      Result.Guard = Guard;
    });
    return Result;
  }

private:
  std::size_t lastStepOf(Engine Least) const {
    std::size_t Index = Steps.size() - 1;
    while (Index > 0 && engineOf(Steps[Index].Clauses) < Least)
      --Index;
    return Index;
  }

  void blaming(std::size_t Index, llvm::function_ref<void()> Work) {
    try {
      Work();
    } catch (const Refusal &Why) {
      throw Blame{Index, Why};
    }
    llvm::append_range(Result.Remarks[Index], std::exchange(Shared.Remarks, {}));
  }

  /// A `peel` that a reordering clause follows may be what makes that legal.
  bool waits(std::size_t Index, const Clause &What) const {
    const std::vector<Clause> &Own = Steps[Index].Clauses;
    return engineOf(What) == Engine::InOrder &&
           (What.Kind != ClauseKind::Peel ||
            engineOf({Own.begin() + (&What - Own.data()), Own.end()}) != Engine::Reorders);
  }

  void change(Nest &Whole, std::size_t Index) {
    const Step &Own = Steps[Index];
    Shared.LoopId = Own.Ctx.LoopId;
    for (const Clause &What : Own.Clauses) {
      if (engineOf(What) == Engine::Setting || waits(Index, What))
        continue;
      // A packed tile is laid out for the lanes that will read it.
      if (What.Kind == ClauseKind::Pack)
        for (const Clause &Later : llvm::drop_begin(Own.Clauses, &What - Own.Clauses.data()))
          if (Later.Kind == ClauseKind::Vectorize)
            applyToNest(Whole, Later, Own.Ids);
      Result.TestsRemoved += applyToNest(Whole, What, Own.Ids);
    }
  }

  NodeRef inOrder(NodeRef Fast) {
    for (std::size_t Index = 0; Index < Steps.size(); ++Index) {
      Context &Own = Steps[Index].Ctx;
      // They were said of the user's loop, and its pieces have other ranges.
      Own.Given.TripMultiple = 1;
      Own.Given.Assumed.clear();
      for (const Clause &What : Steps[Index].Clauses)
        if (waits(Index, What))
          blaming(Index, [&] {
            Fast = applyInOrder(Fast, What, Steps[Index].Ids, !Steps[Index].Outermost, Own);
          });
      llvm::append_range(Result.Remarks[Index], Own.Remarks);
    }
    return Fast;
  }

  std::vector<Step> Steps;
  llvm::function_ref<NodeRef(const NodeRef &)> Afterwards;
  Context Shared;
  Applied Result;
};

/// Whether a guard would show more loads to be invariant than the types do.
bool guardCouldHelp(const NodeRef &Loops, Context Ctx) {
  try {
    return Ctx.Limits.AllowGuards && !Nest(Loops, Ctx, Depth::Guarded).Facts.Separate.empty();
  } catch (const Refusal &) {
    return false;
  }
}

} // namespace

Engine engineOf(const std::vector<Clause> &Clauses) {
  Engine Most = Engine::Setting;
  for (const Clause &Each : Clauses)
    Most = std::max(Most, engineOf(Each));
  return Most;
}

Applied applySteps(const NodeRef &Loops, std::vector<Step> Steps,
                   llvm::function_ref<NodeRef(const NodeRef &)> Afterwards, const Nest *Prepared) {
  const auto Run = [&](Depth How, llvm::function_ref<NodeRef(const NodeRef &)> Then) {
    return Session(Steps, Then).run(Loops, How, Prepared);
  };
  if (Prepared || llvm::any_of(Steps, [](const Step &Each) {
        return engineOf(Each.Clauses) == Engine::Reorders;
      }))
    return Run(Depth::Full, Afterwards);
  if (!guardCouldHelp(Loops, Steps.back().Ctx))
    return Run(Depth::Proved, Afterwards);
  // A guard costs a second copy of the loop, so it must remove a test that would otherwise stay.
  const auto TestsRemoved = [&](Depth How) {
    try {
      return static_cast<int>(Run(How, [](const NodeRef &Fast) { return Fast; }).TestsRemoved);
    } catch (const Blame &) {
      return -1;
    }
  };
  return Run(TestsRemoved(Depth::Guarded) > TestsRemoved(Depth::Proved) ? Depth::Guarded
                                                                        : Depth::Proved,
             Afterwards);
}

} // namespace loopwright::transform
