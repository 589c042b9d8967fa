#include "Results.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loopwright::bench {

using llvm::formatv;

double meanSpeedUp(llvm::ArrayRef<Row> Rows, Variant Which) {
  double Sum = 0;
  for (const Row &Measured : Rows)
    Sum += std::log(Measured.speedUp(Which));
  return std::exp(Sum / static_cast<double>(Rows.size()));
}

static std::string speedUps(llvm::ArrayRef<Row> Rows) {
  std::string Cells;
  for (const Variant Which : {Gcc, Clang, Polly, OursGcc, OursClang})
    Cells += formatv(" {0,6:f2} |", meanSpeedUp(Rows, Which));
  return Cells;
}

std::string tableHead() {
  return "| Kernel | Size | Best plain, ms | GCC | Clang | Polly | Loopwright + GCC | "
         "Loopwright + Clang | Notes |\n"
         "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |\n";
}

std::string tableLine(const Row &Measured) {
  std::string Notes = Measured.Clauses.empty() ? "left alone" : "`" + Measured.Clauses + "`";
  if (Measured.What.Against)
    Notes += formatv("; {0}: {1:f2} with GCC, {2:f2} with Clang", Measured.What.Against->Label,
                     Measured.speedUp(ReferenceGcc), Measured.speedUp(ReferenceClang));
  return formatv("| {0,-22} | {1} | {2,6:f1} |{3} {4}{5} |\n", Measured.What.Name, Measured.Size,
                 Measured.bestPlain() * 1000, speedUps(Measured),
                 Measured.SameBits ? "" : "**WRONG BITS** ", Notes);
}

std::string table(llvm::ArrayRef<Row> Rows) {
  std::string Text = tableHead();
  for (const Row &Measured : Rows)
    Text += tableLine(Measured);
  return Text + "| **Geometric mean** | | |" + speedUps(Rows) + " |\n";
}

} // namespace loopwright::bench
