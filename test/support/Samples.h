// Small inputs for the tests of the command and its integrations.
#pragma once

#include <string>

namespace loopwright::test {

/// A function whose loop can be unrolled. The directive is on its line 3, the loop on line 4.
inline std::string sumFunction(const std::string &Directive = "#pragma loopwright unroll(4)",
                               const std::string &Name = "sum") {
  return "static inline unsigned " + Name + "(int n) {\n  unsigned h = 1;\n" + Directive +
         "\n  for (int i = 0; i < n; i++)\n    h = h * 7919u + (unsigned)i;\n  return h;\n}\n";
}

/// The same lines, with a directive that must be refused.
inline std::string refusedFunction(const std::string &Name = "sum") {
  return sumFunction("#pragma loopwright reverse", Name);
}

/// Prints sum(0) to sum(10), and where it is.
inline std::string sumMain() {
  return R"(#include <stdio.h>
int main(void) {
  for (int n = 0; n <= 10; n++) printf("%u ", sum(n));
  printf("%s:%d\n", __FILE__, __LINE__);
  return 0;
}
)";
}

inline std::string sumProgram(const std::string &Directive = "#pragma loopwright unroll(4)") {
  return sumFunction(Directive) + sumMain();
}

} // namespace loopwright::test
