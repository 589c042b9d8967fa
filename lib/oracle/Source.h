// One version of the file, and text to be put into it.
#pragma once

#include "frontend/Signature.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <map>

namespace loopwright::oracle {

using namespace frontend::signature;

/// By offset. Texts at one offset stay in the order in which they were added.
using Insertions = std::multimap<unsigned, std::string>;

struct Source {
  std::string Text;
  Unit Parsed;
  /// Calls into the run-time part, for checked builds. They add no line.
  Insertions Probes = {};

  llvm::StringRef text(Span Part) const {
    return llvm::StringRef(Text).slice(Part.Begin, Part.End);
  }
  Span whole() const { return {0, static_cast<unsigned>(Text.size())}; }
  llvm::ArrayRef<Span> tokens(Span Part) const;
  /// The tokens with a space around each, so that one spelling can be searched in another.
  std::string spelling(Span Part) const;
  unsigned lineAt(unsigned Offset) const;
  /// Null if there is none.
  const Function *find(const std::string &Key) const;

  /// Declarations that make C emit the file's `inline` functions.
  std::string externalDefinitions() const;

  /// The text with More in it. If Probed, it has the probes too, and has lost its loops' pragmas,
  /// which nothing may separate from their loops.
  std::string render(Span Part, bool Probed, const Insertions &More = {}) const;
};

std::string withoutByteOrderMark(llvm::StringRef Text);

/// The statement inside any braces that hold nothing else.
const Statement &unbraced(const Statement &Outer);

} // namespace loopwright::oracle
