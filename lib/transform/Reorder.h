// The clauses that work on a Nest. Each replaces loops of its tree, or throws a Refusal.
#pragma once

#include "transform/Nest.h"

namespace loopwright::transform {

/// With a span, the main loop runs where `Low <= counter <= High`. Returns the tests removed.
unsigned split(Nest &Whole, const Target &Loop, const std::optional<analysis::Span> &Main);
/// The first and last iterations as loops of their own, for a clause that follows.
void splitEnds(Nest &Whole, const Target &Loop, unsigned First, unsigned Last);

void jam(Nest &Whole, const Target &Loop, unsigned Factor);

/// The loops, each inside the one before it, take the places of the same loops in source order.
void interchange(Nest &Whole, const std::vector<analysis::Path> &NewOrder);

struct TileSide {
  analysis::Path Loop;
  unsigned Size = 0;
};
/// The loops over the tiles come in the order of Sides, around the loop at Top.
void tile(Nest &Whole, const std::vector<TileSide> &Sides, const analysis::Path &Top);

void distribute(Nest &Whole, const Target &Loop);
/// Distributes the loop so that this statement of its body is alone in it, but for stable locals.
void isolate(Nest &Whole, const Target &Loop, unsigned Statement);
/// A loop over groups of Size iterations, around one over the group. The groups start at Origin.
void stripMine(Nest &Whole, const Target &Loop, unsigned Size, const analysis::Poly &Origin);
void fuse(Nest &Whole, const Target &Loop);
void reverse(Nest &Whole, const Target &Loop);
void skew(Nest &Whole, const Target &Loop, const ir::VariableRef &By, ir::Wide Factor);
void pack(Nest &Whole, const std::string &Array);

/// Marks the loop. Later clauses see it as it was; `finishVectors` then writes its vector code.
void vectorize(Nest &Whole, const Target &Loop, int Lanes);
void finishVectors(Nest &Whole);
/// The one iteration that writes an element which all the others read: `k` where a loop over `j`
/// updates `d[i][j]` from `d[i][k]`. `vectorize` runs it alone.
std::optional<analysis::Poly> pivotOf(const Target &Loop, const analysis::Dependences &Order);

/// Keeps accumulators and loads that repeat in locals.
void promote(Nest &Whole);
/// Keeps in locals what the next trip of a loop with a recurrence would load again.
void slideWindows(Nest &Whole);

} // namespace loopwright::transform
