// Arrays that the tool puts on the stack: packed tiles, and scalars with a value for each
// iteration.
#pragma once

#include "analysis/Array.h"

namespace loopwright::transform {

/// The most that the buffers of one nest take together.
constexpr std::uint64_t MaxStackBytes = 96 << 10;

class Buffer {
public:
  Buffer(const std::string &Wish, ir::TypeRef Element, const std::vector<ir::Wide> &Sizes);

  ir::NodeRef declaration() const;
  /// With fewer indices than sizes, a plain lvalue of array type.
  ir::NodeRef row(const std::vector<analysis::Poly> &Indices) const;
  ir::NodeRef element(const std::vector<analysis::Poly> &Indices) const;
  /// An Access to this buffer, with the given text and exact subscripts.
  ir::NodeRef marked(const ir::NodeRef &Lvalue, const ir::Nodes &Subscripts) const;

private:
  ir::VariableRef Var;
  analysis::ArrayRef Memory;
};

/// Declares all buffers once, at the start and zeroed: compilers cannot tell that each element is
/// written before it is read, and would warn. Refuses if they take too much of the stack.
ir::NodeRef withBuffersFirst(const ir::NodeRef &Code, bool Aligned);

} // namespace loopwright::transform
