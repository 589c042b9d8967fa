// An expression of a vectorised loop's body, for the lanes of one vector.
#pragma once

#include "transform/Lanes.h"
#include "transform/Vectors.h"

namespace loopwright::transform {

/// Thrown where an expression must not be computed for lanes that the original would skip.
struct NotForAllLanes {};

class LaneValues {
public:
  /// Lane 0 is First iterations ahead of the counter.
  LaneValues(Lanes &Plan, const analysis::Range &Loop, Vectors &Types, unsigned Count,
             ir::Wide First)
      : Plan(Plan), Loop(Loop), Types(Types), Count(Count), First(First) {}

  /// The expression as a vector of its type.
  ir::NodeRef vector(const ir::NodeRef &Expression);
  /// -1 in the lanes where the condition holds, and 0 in the others.
  ir::NodeRef mask(const ir::NodeRef &Condition);
  /// The expression or statement as the one lane sees it.
  ir::NodeRef inLane(const ir::NodeRef &Code, unsigned Lane) const;
  /// The vector that stands for a local or for contiguous elements, as an lvalue; or null.
  ir::NodeRef place(const ir::NodeRef &Lvalue, bool Writable);
  /// The value in a local, unless it is one.
  ir::NodeRef named(const ir::NodeRef &Value, const std::string &Wish);
  ir::TypeRef typeOf(const ir::TypeRef &Scalar);
  /// Throws if it speculates, and the scalar expression could fault where the original skips it.
  void checkHarmless(const ir::NodeRef &Expression) const;

  /// The statement at hand.
  const analysis::Site *At = nullptr;
  /// Some lanes would not evaluate it.
  bool Speculates = false;
  /// Whether an element may be read in those lanes all the same.
  std::function<bool(const ir::NodeRef &Access)> IsReadable;
  /// The vectors that stand for varying locals.
  std::map<ir::VariableRef, ir::VariableRef> Locals;
  /// Declarations that must come before the statement at hand.
  ir::Nodes Pending;
  /// The size of the widest lane so far.
  std::uint64_t Widest = 0;

private:
  ir::NodeRef operand(const ir::NodeRef &Expression);
  ir::NodeRef splat(const ir::NodeRef &Scalar);
  ir::NodeRef gather(const ir::NodeRef &Expression);
  ir::NodeRef laneByLane(const ir::NodeRef &Call);
  ir::NodeRef loaded(const ir::NodeRef &Load);
  ir::NodeRef conversion(const ir::NodeRef &Cast);
  ir::NodeRef arithmetic(const ir::NodeRef &N);
  ir::NodeRef choice(const ir::NodeRef &N, const ir::TypeRef &Ty);
  ir::NodeRef call(const ir::NodeRef &N);
  ir::NodeRef comparison(const ir::NodeRef &N);
  ir::NodeRef counterMask(const ir::NodeRef &N);
  ir::NodeRef speculated(llvm::function_ref<ir::NodeRef()> Compute);
  /// How many elements lie between two lanes, if that is known.
  std::optional<ir::Wide> strideOf(const ir::NodeRef &Access) const;

  Lanes &Plan;
  const analysis::Range &Loop;
  Vectors &Types;
  unsigned Count;
  ir::Wide First;
};

} // namespace loopwright::transform
