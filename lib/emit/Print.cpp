#include "emit/Print.h"

#include "emit/Prepare.h"
#include "emit/Printer.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::emit {

using namespace ir;

std::variant<std::string, Refusal> print(const NodeRef &Tree, const Layout &Style,
                                         const Scope &Around, std::set<std::string> &Labels) {
  try {
    std::set<std::string> AllLabels = Labels;
    const NodeRef Prepared = prepare(Tree, Around.dialect(), false);
    Printer Text(Style, Around.dialect(), Names(Prepared, Around, AllLabels), false);
    Text.region(Prepared);
    Labels = std::move(AllLabels);
    return Text.finish();
  } catch (const Refusal &Refused) {
    return Refused;
  }
}

std::string describe(const NodeRef &Expression) {
  if (!Expression)
    return "";
  try {
    const Dialect Language;
    Printer Text({}, Language, Names(), true);
    const NodeRef Prepared = prepare(Expression, Language, true);
    Prepared->isStatement() ? Text.region(Prepared) : Text.expression(Prepared);
    const std::string Lines = Text.finish();
    std::string OneLine;
    for (const llvm::StringRef Line : llvm::split(Lines, '\n'))
      OneLine += (OneLine.empty() ? "" : " ") + Line.trim().str();
    return OneLine;
  } catch (const Refusal &) {
    return "...";
  }
}

} // namespace loopwright::emit
