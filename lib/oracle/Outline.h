// Makes a function of the statements in which two versions of a function differ.
//
//   int main(void) {                          static void lw_outlined_1(int n, int (*a)[8],
//     int a[8], n = get(), s = 0;                                       int s, int *s_after) {
//     for (int i = 0; i < n; i++)     gives     for (int i = 0; i < n; i++)
//       s += a[i];                                s += (*a)[i];
//     return s;                                 *s_after = s;
//   }                                         }
//
// Templates, lambdas and members defined outside their class are not outlined.
#pragma once

#include "oracle/Source.h"

namespace loopwright::oracle {

struct Outline {
  struct Version {
    /// Where the definition goes.
    unsigned At = 0;
    std::string Plain;
    std::string Probed;
  };
  Version Original;
  Version Candidate;
};

/// A counter that the function sets to a constant before the loop keeps that value. With
/// KeepConstants every such local does, since a rewrite may rely on it.
std::optional<Outline> outline(const Source &Original, const Source &Candidate,
                               const std::string &Key, const std::string &Name, bool KeepConstants);

} // namespace loopwright::oracle
