// Parses a translation unit and hands over what the front end finds in it.
#pragma once

#include "frontend/Frontend.h"

namespace clang {
class FrontendAction;
class SourceManager;
} // namespace clang

namespace loopwright::frontend {

/// Runs within Clang's frames, so it must not throw.
using Receiver = std::function<void(const Findings &, const clang::SourceManager &)>;

/// Skips the function bodies that cannot matter. Receive is not called if the unit has errors.
std::unique_ptr<clang::FrontendAction> makeAction(Options Given, Receiver Receive);

} // namespace loopwright::frontend
