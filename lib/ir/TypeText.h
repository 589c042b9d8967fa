// Writes qualifiers and declarators around a type's name.
#pragma once

#include "ir/Type.h"

namespace loopwright::ir {

/// The type's Prefix with its own qualifiers: `const float`, `float *const`.
std::string qualifiedPrefix(const Type &Ty);
/// The two with a space between them where one belongs.
std::string joinDeclarator(const std::string &Prefix, const std::string &Declarator);

} // namespace loopwright::ir
