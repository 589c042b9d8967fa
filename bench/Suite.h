// The benchmarks: every folder of bench/kernels under `auto`, and those of directives.json.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace loopwright::bench {

/// Another implementation of the kernel, to measure against.
struct Reference {
  std::string Label;
  std::string Source;
  std::string Library = {};
  /// It must give the plain kernel's bits.
  bool Exact = false;
};

struct Benchmark {
  std::string Name;
  /// The folder with kernel.c and main.c, or with their C++ forms.
  std::string Kernel;
  /// Arguments of `--at`, which take the place of the kernel's own directive.
  std::vector<std::string> At = {};
  /// `small` or `large`; both if empty.
  std::string Size = {};
  std::optional<Reference> Against = {};

  /// It counts toward the mean and the chart.
  bool isAutomatic() const { return Name == Kernel; }
};

/// Throws std::runtime_error if the files cannot be read.
std::vector<Benchmark> loadSuite();

} // namespace loopwright::bench
