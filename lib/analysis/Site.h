// What is known at one place in a nest.
#pragma once

#include "analysis/Location.h"
#include "analysis/Premises.h"
#include "analysis/Range.h"

namespace loopwright::analysis {

/// An integer expression as a polynomial. The two are equal where no operation wraps, which is
/// where all of Needs are at least zero.
struct Value {
  Poly Is;
  std::vector<Poly> Needs = {};
  /// Equal only modulo the size of the expression's type.
  bool Modular = false;
};

struct Interval {
  static constexpr Wide Unbounded = static_cast<Wide>(1) << 120;
  Wide Low = -Unbounded;
  Wide High = Unbounded;

  bool fits(const ir::Type &Ty) const {
    return Low >= ir::minimumOf(Ty) && High <= ir::maximumOf(Ty);
  }
};

enum class Side : std::uint8_t { Lower, Upper };

struct Site {
  /// Proving something here may add to its guard.
  Premises *Nest = nullptr;
  /// The counted loops around, from the outermost.
  std::vector<Range> Loops = {};
  /// The tests that were passed on the way here.
  Formula Tests = {};
  std::map<ir::VariableRef, Value> Integers = {};
  std::map<ir::VariableRef, Location> Pointers = {};
  /// Nothing can skip this place once an iteration of the innermost loop has started.
  bool Certain = true;
  /// It is reached at every point that Loops and Tests allow.
  bool Exact = true;

  bool isUnconditional() const { return Certain && Exact; }
  Variables counters() const;
  Formula known() const;
  Site assuming(const Formula &Test) const;

  // Bounds.cpp
  Interval intervalOf(const Poly &P) const;
  /// Whether P is surely at least zero.
  bool implies(const Poly &P) const;
  bool fits(const Poly &P, const ir::Type &Ty) const;
  /// P without the min and max operands that cannot win here.
  Poly simplified(const Poly &P) const;
  /// A bound on P that is free of the counters of Loops[From...]. It may add the signs of strides
  /// to the guard.
  std::optional<Poly> bound(const Poly &P, Side Which, std::size_t From) const;
  /// A bound for the whole nest that uses the tests too, and that the guard can evaluate.
  std::optional<Poly> hull(const Poly &P, Side Which) const;
  /// Proves that P is at least zero, or has the guard ensure it. False if neither is possible.
  bool require(const Poly &P) const;
  bool requireAll(const std::vector<Poly> &Conditions) const;
};

/// P with each min, max and select decided where Holds shows a polynomial to be at least zero.
Poly decided(const Poly &P, llvm::function_ref<bool(const Poly &)> Holds);
/// P with named constants replaced by their values.
Poly withValues(const Poly &P);

} // namespace loopwright::analysis
