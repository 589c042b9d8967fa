// One nest on its way through the clauses that compute new ranges or change the order: its current
// tree, what its guard must test, and the original for when that fails. A copy is a trial.
#pragma once

#include "analysis/Dependence.h"
#include "analysis/Survey.h"
#include "transform/Context.h"

namespace loopwright::transform {

/// A counted loop of a nest's current tree.
struct Target {
  analysis::Path Position;
  ir::NodeRef Loop;
  analysis::Site Before;
  analysis::Range Values;

  analysis::Site inside() const { return analysis::inside(Loop, Values, Before); }
  std::string quotedName() const;
};

/// The name by which clauses know the loop; empty if it has no counter.
std::string counterName(const ir::NodeRef &Loop);

/// How many loops deep the code is at its deepest.
unsigned loopDepth(const ir::NodeRef &Code);

class Nest {
public:
  /// Loops is one loop, or a Flat block of two. Below full depth, the order must stay as it is.
  Nest(const ir::NodeRef &Loops, Context &Ctx, analysis::Depth How);

  analysis::Site entry() { return {&Facts}; }
  const ir::NodeRef &tree() const { return Tree; }
  ir::NodeRef at(const analysis::Path &Position) const { return analysis::nodeAt(Tree, Position); }
  /// Refuses a loop that is not counted, or at full depth one that can end early.
  Target target(const analysis::Path &Position);
  /// Positions after this one in the same block become invalid.
  void replace(const analysis::Path &Position, const ir::NodeRef &Statement);
  analysis::Dependences dependences(const Target &Of) const;
  /// Like Site::require, but only if the nest has a guard anyway.
  bool prefer(const analysis::Poly &P, const analysis::Site &At) const;
  /// Code that must run only if the loop does, under a test of that unless it is known.
  ir::NodeRef ifRuns(const analysis::Range &Values, const analysis::Site &At,
                     ir::NodeRef Code) const;

  /// A constant for an expression that the user wants evaluated before the nest.
  ir::VariableRef evaluatedOnce(const ir::NodeRef &Expression);

  /// Signed reductions that run in a new order are computed in the unsigned type from here on.
  void wrapReductions();

  struct Finished {
    ir::NodeRef Statement;
    /// The text of the run-time check; empty if there is none.
    std::string Guard;
  };
  /// The result in plain C. Afterwards changes the fast code once that is plain C too.
  Finished finish(llvm::function_ref<ir::NodeRef(const ir::NodeRef &)> Afterwards);

  Context *Ctx;
  analysis::Depth How;
  analysis::Premises Facts;
  /// The preprocessor condition under which the fast code can be compiled, if any.
  std::string Requires;
  /// Declarations that open the fast code.
  ir::Nodes Prologue;
  /// Whether a clause has asked for values to be kept in locals.
  bool Promotes = false;

private:
  void fixStart();
  void prepareReordering();
  void leaveLastIteration();
  bool isSurelyAssigned(const ir::VariableRef &Var);
  void testRunsFirst();
  ir::NodeRef withFallback(const ir::NodeRef &Test, const ir::NodeRef &Fast) const;

  ir::NodeRef Tree;
  ir::NodeRef Written;
  /// The loops as the user wrote them, but for what Preamble has taken over.
  ir::NodeRef Original;
  ir::Nodes Preamble;
  /// Final values of outer variables.
  ir::Nodes Epilogue;
  /// If set, the original runs in any case, from this value of its counter.
  ir::VariableRef ResumeAt;
  /// At least zero if the one outermost loop runs.
  std::optional<analysis::Poly> Runs;
};

} // namespace loopwright::transform
