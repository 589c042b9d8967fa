// The files that each way of delivering a result writes.
#pragma once

#include "driver/Files.h"
#include "driver/Result.h"

namespace loopwright::driver {

/// Throws a Failure if writing to the path would replace a source.
void protectSources(const Result &Got, const std::string &Path);

/// The changed sources, to replace themselves.
std::vector<Output> inPlace(const Result &Got);

/// The one input as people would keep it, on standard output.
Output printed(const Result &Got, bool LineMarkers);

/// The one input as a generated file.
Output generatedFile(const Result &Got, const std::string &Path, bool LineMarkers);

/// The inputs and the changed headers as generated files. They keep their paths from Base,
/// or if one is outside of it, from the deepest folder that has them all.
std::vector<Output> generatedTree(const Result &Got, const std::string &Folder, bool LineMarkers,
                                  const std::string &Base = ".");

} // namespace loopwright::driver
