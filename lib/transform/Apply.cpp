// Decides which directives of a region act together and in what order. Inner loops go first, but
// for an outer `split`, whose borders keep the plain inner loops, and for an outer reordering
// clause, which takes the inner directives into its own nest.
#include "transform/Apply.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "schedule/Auto.h"
#include "transform/Session.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using directive::Clause;
using directive::ClauseKind;

namespace {

bool has(const std::vector<Clause> &Clauses, ClauseKind Kind) {
  return llvm::any_of(Clauses, [&](const Clause &Each) { return Each.Kind == Kind; });
}

NodeRef marked(const NodeRef &Statement, const std::string &Clauses) {
  Nodes Statements = {comment("Rewritten by loopwright with " + Clauses + ".")};
  if (Statement->is(Kind::Block))
    llvm::append_range(Statements, Statement->Children);
  else
    Statements.push_back(Statement);
  return block(std::move(Statements));
}

class Region {
public:
  Region(const std::vector<Request> &Requests, const Scope &Around, const Options &Limits)
      : Outcomes(Requests.size()), Requests(Requests), Around(Around), Limits(Limits) {
    for (const auto &[Index, Each] : llvm::enumerate(Requests))
      ByLoop[Each.LoopId].push_back(Index);
  }

  NodeRef rewrite(const NodeRef &N) {
    if (N->is(Kind::Loop))
      return N->Loop->Role == Piece::Main || N->Loop->Role == Piece::Tile ? rewriteLoops({N}) : N;
    if (!N->is(Kind::Block))
      return mapChildren(N, [&](const NodeRef &Part) { return rewrite(Part); });
    Nodes Statements;
    for (auto Next = N->Children.begin(); Next != N->Children.end();) {
      const Nodes Loops = fusedWith(Next, N->Children.end());
      Statements.push_back(Loops.size() > 1 ? rewriteLoops(Loops) : rewrite(*Next));
      Next += static_cast<std::ptrdiff_t>(Loops.size());
    }
    return withChildren(N, std::move(Statements));
  }

  std::vector<Outcome> Outcomes;
  bool Changed = false;

private:
  std::vector<std::size_t> requestsFor(const NodeRef &N) const {
    std::vector<std::size_t> Open;
    if (const auto Found = N->is(Kind::Loop) ? ByLoop.find(N->Loop->Id) : ByLoop.end();
        Found != ByLoop.end())
      llvm::copy_if(Found->second, std::back_inserter(Open),
                    [&](std::size_t Index) { return !Refused.contains(Index); });
    return Open;
  }

  /// The statement, and if it is a loop with `fuse`, all up to the last loop that joins it.
  Nodes fusedWith(Nodes::const_iterator First, Nodes::const_iterator End) const {
    const auto Fuses = [&](std::size_t Index) {
      return has(Requests[Index].What.Clauses, ClauseKind::Fuse);
    };
    auto Last = First;
    while (llvm::any_of(requestsFor(*Last), Fuses)) {
      const auto Next =
          std::find_if(Last + 1, End, [](const NodeRef &N) { return !N->is(Kind::Trivia); });
      if (Next == End || !(*Next)->is(Kind::Loop))
        break;
      Last = Next;
    }
    return {First, Last + 1};
  }

  void refuseRequest(std::size_t Index, const Refusal &Why) {
    Refused.insert(Index);
    const directive::Directive &What = Requests[Index].What;
    if (Why.Why != Reason::Malformed && (What.Optional || has(What.Clauses, ClauseKind::Auto)))
      Outcomes[Index] = {.Remarks = {Why.Message}};
    else
      Outcomes[Index] = {.Is = Status::Refused, .Refused = Why};
  }

  void accept(std::size_t Index, const std::string &Clauses, const std::string &Guard,
              const std::vector<std::string> &Remarks) {
    Changed = true;
    Outcome &Own = Outcomes[Index];
    const auto Extend = [](std::string &List, const std::string &More) {
      if (!More.empty() && List.find(More) == std::string::npos)
        List += (List.empty() ? "" : "; ") + More;
    };
    Extend(Own.Clauses, Clauses);
    Extend(Own.Guard, Guard);
    Own.Is = Own.Guard.empty() ? Status::Applied : Status::Guarded;
    llvm::copy_if(Remarks, std::back_inserter(Own.Remarks), [&](const std::string &Remark) {
      return !llvm::is_contained(Own.Remarks, Remark);
    });
  }

  /// Puts the directives that stay back before their loop.
  NodeRef withRefusedPragmas(const NodeRef &Result, const NodeRef &Loop) const {
    const auto Found = ByLoop.find(Loop->Loop->Id);
    const std::vector<analysis::Path> Places = findLoops(Result, {Loop->Loop->Id}, "");
    if (Found == ByLoop.end() || Places.empty())
      return Result;
    const NodeRef Own = analysis::nodeAt(Result, Places.back());
    LoopInfo Info = *Own->Loop;
    for (const std::size_t Index : Found->second) {
      const directive::Directive &What = Requests[Index].What;
      const bool Stays = What.From == directive::Origin::Foreign ||
                         (Limits.KeepRefused && Outcomes[Index].Refused);
      if (Refused.contains(Index) && Stays && !What.Source.empty() &&
          !llvm::is_contained(Info.Pragmas, What.Source))
        Info.Pragmas.insert(Info.Pragmas.begin(), What.Source);
    }
    return Info.Pragmas == Own->Loop->Pragmas
               ? Result
               : analysis::replacedAt(Result, Places.back(), withInfo(Own, Info));
  }

  /// Reads the request's settings, which may change the code.
  Step stepFor(std::size_t Index, const NodeRef &Loop, bool Outermost, NodeRef &Code) const {
    Step Own{Index,
             Requests[Index].What.Clauses,
             loopIdsIn(Loop),
             Outermost,
             {Around, Limits, Loop->Loop->Id}};
    Code = applySettings(Code, Own.Clauses, Own.Ctx);
    if (Own.Ctx.Given.Accumulators > 1 && engineOf(Own.Clauses) == Engine::Setting)
      Own.Clauses.push_back(
          {ClauseKind::Unroll, {{"", std::to_string(Own.Ctx.Given.Accumulators)}}});
    return Own;
  }

  NodeRef rewriteInOrder(const NodeRef &Loop) {
    NodeRef Result = mapChildren(Loop, [&](const NodeRef &Part) { return rewrite(Part); });
    std::string Clauses;
    for (const std::size_t Index : requestsFor(Loop))
      try {
        NodeRef Code = Result;
        Step Own = stepFor(Index, Loop, true, Code);
        const NodeRef Before = Code;
        Own.Ctx.Untouched = Clauses.empty() ? Code : nullptr;
        for (const Clause &What : Own.Clauses)
          if (engineOf(What) == Engine::InOrder) {
            Code = applyInOrder(Code, What, Own.Ids, false, Own.Ctx);
            Own.Ctx.Given.TripMultiple = 1;
            Own.Ctx.Given.Assumed.clear();
          }
        if (Code == Before)
          continue;
        Result = Code;
        const std::string Text = toString(Requests[Index].What.Clauses);
        Clauses += (Clauses.empty() ? "" : " ") + Text;
        accept(Index, Text, "", Own.Ctx.Remarks);
      } catch (const Refusal &Why) {
        refuseRequest(Index, Why);
      }
    return Clauses.empty() ? Result : marked(Result, Clauses);
  }

  /// Null if a directive was refused, so that the others must be tried without it.
  NodeRef rewriteNest(const Nodes &Loops, bool TakesInner) {
    NodeRef Code = Loops.size() == 1 ? Loops.front() : sequence(Loops);
    std::vector<Step> Steps;
    std::size_t Current = 0;
    const auto Collect = [&](const auto &Self, const NodeRef &N) -> void {
      for (const NodeRef &Part : N->Children)
        if (Part && TakesInner)
          Self(Self, Part);
      for (const std::size_t Index : requestsFor(N))
        if (Current = Index; !has(Requests[Index].What.Clauses, ClauseKind::Auto))
          Steps.push_back(stepFor(Index, N, N == Loops.front(), Code));
    };
    try {
      for (const NodeRef &Loop : llvm::reverse(Loops))
        Collect(Collect, Loop);
      const Applied Done = applySteps(Code, Steps, [&](const NodeRef &Fast) {
        return TakesInner ? Fast : rewriteInside(Fast, Loops.front()->Loop->Id);
      });
      std::string Clauses;
      for (const auto &[Own, Remarks] : llvm::zip(Steps, Done.Remarks)) {
        Clauses += (Clauses.empty() ? "" : " ") + toString(Own.Clauses);
        accept(Own.Request, toString(Own.Clauses), Done.Guard, Remarks);
      }
      return marked(Done.Statement, Clauses);
    } catch (const Blame &Failure) {
      refuseRequest(Steps[Failure.Step].Request, Failure.Why);
    } catch (const Refusal &Why) {
      refuseRequest(Current, Why);
    }
    return nullptr;
  }

  NodeRef rewriteInside(NodeRef Code, unsigned LoopId) {
    for (const analysis::Path &Position : findLoops(Code, {LoopId}, "")) {
      const NodeRef Main = analysis::nodeAt(Code, Position);
      Code = analysis::replacedAt(Code, Position, withBody(Main, rewrite(Main->body())));
    }
    return Code;
  }

  /// The loop with the best legal proposal, or else its inner loops with theirs.
  NodeRef chooseFor(const NodeRef &Loop, std::size_t Index, const Step &Asked) {
    Step Own = Asked;
    Own.Ids = loopIdsIn(Loop);
    Own.Ctx.LoopId = Loop->Loop->Id;
    if (Own.Ctx.LoopId != Asked.Ctx.LoopId) {
      Own.Ctx.Given.TripMultiple = 1;
      Own.Ctx.Given.Assumed.clear();
    }
    std::string Obstacle;
    try {
      const Nest Prepared(Loop, Own.Ctx, analysis::Depth::Full);
      for (const schedule::Proposal &Each : schedule::propose(Prepared))
        try {
          Own.Clauses = Each.Clauses;
          const Applied Done =
              applySteps(Loop, {Own}, [](const NodeRef &Fast) { return Fast; }, &Prepared);
          std::vector<Clause> All;
          llvm::copy_if(Asked.Clauses, std::back_inserter(All),
                        [](const Clause &What) { return engineOf(What) == Engine::Setting; });
          llvm::append_range(All, Each.Clauses);
          const std::string Place = Own.Ctx.LoopId == Asked.Ctx.LoopId
                                        ? ""
                                        : "line " + std::to_string(Loop->Where.Line) + ": ";
          accept(Index, Place + toString(All), Done.Guard, {Place + Each.Gain});
          return marked(Done.Statement, toString(All));
        } catch (const Blame &Failure) {
          if (Obstacle.empty())
            Obstacle = toString(Each.Clauses) + " was not possible: " + Failure.Why.Message;
        }
    } catch (const Refusal &Why) {
      Obstacle = Why.Message;
    }
    if (!Obstacle.empty())
      Outcomes[Index].Remarks.push_back("line " + std::to_string(Loop->Where.Line) + ": " +
                                        Obstacle);
    const auto Inner = [&](const NodeRef &N) -> NodeRef {
      if (N->is(Kind::Macro) || (N->is(Kind::Loop) && !requestsFor(N).empty()))
        return rewrite(N);
      return N->is(Kind::Loop) ? chooseFor(N, Index, Asked) : nullptr;
    };
    return withBody(Loop, replace(Loop->body(), Inner));
  }

  NodeRef rewriteAutomatically(const NodeRef &Loop, std::size_t Index) {
    // The user's own directives inside the nest take precedence.
    const bool HasOthers =
        requestsFor(Loop).size() > 1 ||
        find(Loop->body(), [&](const NodeRef &N) { return !requestsFor(N).empty(); });
    try {
      if (HasOthers)
        refuse(Reason::Shape, Loop, "other directives in the nest take precedence");
      NodeRef Code = Loop;
      const Step Asked = stepFor(Index, Loop, true, Code);
      const NodeRef Result = chooseFor(Code, Index, Asked);
      if (Result == Code && Outcomes[Index].Remarks.empty())
        Outcomes[Index].Remarks.emplace_back("no clause is expected to gain over the compiler");
      return Result == Code ? Loop : Result;
    } catch (const Refusal &Why) {
      refuseRequest(Index, Why);
      return nullptr;
    }
  }

  NodeRef rewriteLoops(const Nodes &Loops) {
    const NodeRef &Loop = Loops.front();
    NodeRef Result;
    while (!Result) {
      const std::vector<std::size_t> Open = requestsFor(Loop);
      Engine Needed = Engine::Setting;
      for (const std::size_t Index : Open)
        Needed = std::max(Needed, engineOf(Requests[Index].What.Clauses));
      const auto Auto = llvm::find_if(Open, [&](std::size_t Index) {
        return has(Requests[Index].What.Clauses, ClauseKind::Auto);
      });
      if (Loops.size() > 1 && fusedWith(Loops.begin(), Loops.end()).size() < Loops.size())
        return rewrite(sequence(Loops));
      if (Auto != Open.end())
        Result = rewriteAutomatically(Loop, *Auto);
      else
        Result = Needed >= Engine::Ranges ? rewriteNest(Loops, Needed == Engine::Reorders)
                                          : rewriteInOrder(Loop);
    }
    return withRefusedPragmas(Result, Loop);
  }

  const std::vector<Request> &Requests;
  const Scope &Around;
  const Options &Limits;
  std::map<unsigned, std::vector<std::size_t>> ByLoop;
  std::set<std::size_t> Refused;
};

} // namespace

Rewritten apply(const NodeRef &Tree, const std::vector<Request> &Requests, const Scope &Around,
                const Options &Limits) {
  Refusal Why;
  try {
    if (Around.dialect().IntBits != 32)
      refuse(Reason::Limit, nullptr, "targets whose 'int' does not have 32 bits are not supported");
    Region All(Requests, Around, Limits);
    const NodeRef Result = All.rewrite(Tree);
    return {All.Changed ? keepOuterLocalsUsed(Result, Tree, &Around) : nullptr, All.Outcomes};
  } catch (const Refusal &Thrown) {
    Why = Thrown;
  } catch (const std::exception &Error) {
    Why.Message = std::string("internal error: ") + Error.what();
  }
  return {nullptr, std::vector<Outcome>(Requests.size(), {.Is = Status::Refused, .Refused = Why})};
}

} // namespace loopwright::transform
