// Rewrites a loop in a template for each instantiation, where one text cannot serve them all.
//
//   #pragma loopwright jam(4)          if constexpr (__is_same(T, float)) {
//   for (...) y[i] += a[i][j];    =>     /* the loop, jammed for float */
//                                      } else {
//                                        for (...) y[i] += a[i][j];
//                                      }
//
// It needs C++17, and a loop that may be written twice. Instantiations that this translation unit
// does not have, or that come after the first 16, take the last branch.
#pragma once

#include "frontend/Frontend.h"

#include <set>

namespace loopwright::driver {

/// Improves on Pattern, which is what the dependent loop came to. Returns a text for each
/// instantiation that stands for what it came to, or nothing if instantiations were not tried.
std::optional<std::set<std::string>> rewriteInstantiations(const frontend::Region &Loop,
                                                           const transform::Options &Limits,
                                                           transform::Rewritten &Pattern);

} // namespace loopwright::driver
