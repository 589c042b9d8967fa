#include "driver/Result.h"

#include <algorithm>

namespace loopwright::driver {

std::string Entry::refusalText() const {
  const std::string Written = directive::toString(What.Clauses);
  return "cannot apply " + (Written.empty() ? "the directive" : "'" + Written + "'") + ": " +
         Reason.Message;
}

std::string applyEdits(llvm::StringRef Original, const Edits &All) {
  std::string Text;
  unsigned Copied = 0;
  for (const Edit &Each : All) {
    Text += Original.slice(Copied, Each.Begin);
    Text += Each.Text;
    Copied = Each.End;
  }
  Text += Original.substr(Copied);
  return Text;
}

std::vector<const File *> Result::outputs() const {
  std::vector<const File *> Chosen;
  for (const auto &[Key, Each] : Files)
    if (Each.IsInput || !Each.Changes.empty())
      Chosen.push_back(&Each);
  std::ranges::sort(Chosen, {}, &File::Path);
  return Chosen;
}

const File *Result::fileAt(const Position &Where) const {
  return Where.Line == 0 ? nullptr : &Files.at(Where.File);
}

} // namespace loopwright::driver
