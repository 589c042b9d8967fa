// Takes each region of one translation unit through transform and emit.
#pragma once

#include "driver/Result.h"
#include "driver/Settings.h"

namespace clang {
class SourceManager;
} // namespace clang

namespace loopwright::driver {

/// The part of the pipeline that the command and clang-tidy share. Never throws.
Plan plan(const frontend::Findings &Found, const clang::SourceManager &Sources,
          const Settings &Asked);

} // namespace loopwright::driver
