#include "Results.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>
#include <map>

namespace loopwright::bench {
namespace {

using llvm::formatv;

constexpr double Width = 760;
constexpr double Left = 170;
constexpr double Right = Width - 50;
constexpr double Top = 64;
constexpr double BarHeight = 10;
constexpr double Pitch = 26;

struct Series {
  Variant Which;
  const char *Label;
  const char *Colour;
};
constexpr std::array Bars = {Series{OursGcc, "built with GCC", "#1f77b4"},
                             Series{OursClang, "built with Clang", "#ff9f40"}};

std::string text(double X, double Y, const char *Anchor, const std::string &Words) {
  return formatv("<text x=\"{0:f1}\" y=\"{1:f1}\" text-anchor=\"{2}\">{3}</text>\n", X, Y, Anchor,
                 Words);
}

std::string box(double X, double Y, double Across, double Down, const char *Colour) {
  return formatv("<rect x=\"{0:f1}\" y=\"{1:f1}\" width=\"{2:f1}\" height=\"{3:f1}\" "
                 "fill=\"{4}\"/>\n",
                 X, Y, Across, Down, Colour);
}

} // namespace

std::string chart(llvm::ArrayRef<Row> Rows) {
  std::map<std::string, std::vector<Row>> ByName;
  for (const Row &Measured : Rows)
    ByName[Measured.What.Name].push_back(Measured);
  std::vector<std::pair<std::string, std::vector<Row>>> Groups(ByName.begin(), ByName.end());
  std::ranges::sort(Groups, std::greater(), [](const auto &Group) {
    return meanSpeedUp(Group.second, OursGcc) * meanSpeedUp(Group.second, OursClang);
  });
  Groups.emplace_back("geometric mean", Rows.vec());

  int Lowest = -1;
  int Highest = 1;
  for (const auto &Group : Groups)
    for (const Series &Bar : Bars) {
      const double Power = std::log2(meanSpeedUp(Group.second, Bar.Which));
      Lowest = std::min(Lowest, static_cast<int>(std::floor(Power)));
      Highest = std::max(Highest, static_cast<int>(std::ceil(Power)));
    }
  const auto Across = [&](double Power) {
    return Left + ((Right - Left) * (Power - Lowest) / (Highest - Lowest));
  };

  const double Bottom = Top + (Pitch * static_cast<double>(Groups.size()));
  std::string Svg = formatv("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:f0}\" "
                            "height=\"{1:f0}\" font-family=\"sans-serif\" font-size=\"11\">\n",
                            Width, Bottom + 10);
  Svg += box(0, 0, Width, Bottom + 10, "white");
  Svg += text(Left, 16, "start", "Speed-up over the fastest of GCC, Clang and Polly");
  double Legend = Left;
  for (const Series &Bar : Bars) {
    Svg += box(Legend, 26, BarHeight, BarHeight, Bar.Colour) +
           text(Legend + 14, 35, "start", Bar.Label);
    Legend += 130;
  }
  for (int Power = Lowest; Power <= Highest; ++Power)
    Svg +=
        box(Across(Power), Top - 4, 1, Bottom - Top, Power == 0 ? "#444" : "#ddd") +
        text(Across(Power), Top - 8, "middle",
             Power < 0 ? formatv("1/{0}", 1 << -Power).str() : formatv("{0}x", 1 << Power).str());

  double Line = Top;
  for (const auto &[Name, Sizes] : Groups) {
    Svg += text(Left - 8, Line + BarHeight + 4, "end", Name);
    double Y = Line;
    for (const Series &Bar : Bars) {
      const double SpeedUp = meanSpeedUp(Sizes, Bar.Which);
      const auto [From, To] = std::minmax({Across(0), Across(std::log2(SpeedUp))});
      Svg += box(From, Y, To - From, BarHeight, Bar.Colour) +
             text(To + 4, Y + BarHeight - 1, "start", formatv("{0:f1}", SpeedUp));
      Y += BarHeight;
    }
    Line += Pitch;
  }
  return Svg + "</svg>\n";
}

} // namespace loopwright::bench
