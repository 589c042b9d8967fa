#include "oracle/Input.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {

std::string encode(llvm::ArrayRef<Input> Inputs, unsigned Modes, std::int64_t Budget) {
  std::string Text = std::to_string(Modes) + " " + std::to_string(Budget) + "\n";
  const auto Add = [&](auto... Values) {
    ((Text += ' ', Text += std::to_string(static_cast<std::int64_t>(Values))), ...);
  };
  for (const Input &Each : Inputs) {
    Add(&Each - Inputs.data(), Each.Driver, Each.Seed, Each.Data, Each.SlotShift, Each.WorkLimit,
        Each.Keys.size());
    for (const std::int64_t Key : Each.Keys)
      Add(Key);
    Add(Each.Settings.size());
    for (const Setting &Site : Each.Settings)
      Add(Site.Value, Site.Before, Site.Host, Site.Offset);
    Text += '\n';
  }
  return Text;
}

std::vector<Outcome> decode(llvm::StringRef Output, llvm::ArrayRef<Input> Inputs) {
  std::vector<Outcome> Outcomes(Inputs.size());
  Outcome Current;
  for (const llvm::StringRef Line : llvm::split(Output, '\n')) {
    if (Line.starts_with("<") || Line.starts_with(">"))
      (Line[0] == '<' ? Current.Arguments : Current.Results).push_back(Line.substr(1).str());
    if (!Line.starts_with("= "))
      continue;
    const std::string Numbers = Line.substr(1).str();
    const char *At = Numbers.c_str();
    const auto Next = [&] {
      char *End = nullptr;
      const std::int64_t Value = std::strtoll(At, &End, 10);
      At = End;
      return Value;
    };
    const auto Number = static_cast<std::size_t>(Next());
    if (Number >= Inputs.size())
      continue;
    Current.Ended = static_cast<Ending>(Next());
    Current.Work = Next();
    Current.Digest = Next();
    Current.Stray = {Next(), Next(), Next(), Next() != 0};
    Current.Learnt = Inputs[Number];
    if (Next() != 0)
      for (Setting &Site : Current.Learnt.Settings) {
        Site.Value = Next();
        Site.Before = Next();
      }
    while (const std::int64_t Piece = Next())
      Current.Pieces.push_back(static_cast<unsigned>(Piece));
    Outcomes[Number] = std::exchange(Current, {});
  }
  return Outcomes;
}

} // namespace loopwright::oracle
