// What the user asks of the pipeline.
#pragma once

#include "frontend/Frontend.h"

namespace loopwright::driver {

struct Settings {
  frontend::Options Find = {};
  /// KeepRefused follows from Generated.
  transform::Options Limits = {};
  /// The result is for a compiler and not for people, so no directive of ours stays in it.
  bool Generated = false;
  bool LineMarkers = false;
  bool Colors = false;
  /// Files in parallel; 0 for one a core.
  unsigned Jobs = 0;
};

} // namespace loopwright::driver
