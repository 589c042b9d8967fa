// Presents measurements as Markdown and as a bar chart.
#pragma once

#include "Measure.h"

#include <llvm/ADT/ArrayRef.h>

namespace loopwright::bench {

double meanSpeedUp(llvm::ArrayRef<Row> Rows, Variant Which);

std::string tableHead();
std::string tableLine(const Row &Measured);
/// With the geometric means.
std::string table(llvm::ArrayRef<Row> Rows);

/// SVG with a pair of bars for each benchmark, the mean of its sizes, on a logarithmic axis.
std::string chart(llvm::ArrayRef<Row> Rows);

} // namespace loopwright::bench
