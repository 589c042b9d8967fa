#include "oracle/Explain.h"

#include "oracle/Program.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <cfloat>
#include <cmath>

namespace loopwright::oracle {
namespace {

constexpr std::size_t ShownElements = 8;
constexpr std::size_t ShownArguments = 24;
constexpr double BoundFactor = 4;

struct Listed {
  char Type;
  std::string Name;
  std::string Value;

  explicit Listed(llvm::StringRef Line)
      : Type(Line[0]), Name(Line.substr(1).split(" = ").first), Value(Line.split(" = ").second) {}
  bool isFloating() const { return Type == 'f' || Type == 'd'; }
  double number() const { return std::strtod(Value.c_str(), nullptr); }
};

/// Work bounds the number of terms in any sum, and the largest value stands for their size.
double errorBound(const Target &Subject, const Outcome &Original, std::int64_t Work) {
  double Largest = Subject.Call.Magnitude;
  double Epsilon = DBL_EPSILON;
  for (const std::string &Line : Original.Results) {
    const Listed Each(Line);
    if (Each.isFloating() && std::abs(Each.number()) < FLT_MAX / 2)
      Largest = std::max(Largest, std::abs(Each.number()));
    if (Each.Type == 'f')
      Epsilon = FLT_EPSILON;
  }
  return BoundFactor * static_cast<double>(Work) * Epsilon * Largest;
}

std::string argumentsOf(const Target &Subject, const Outcome &Original) {
  llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> Groups;
  for (const std::string &Line : Original.Arguments) {
    const Listed Each(Line);
    std::string Group;
    int Depth = 0;
    for (const char Letter : Each.Name) {
      Depth -= Letter == ']' ? 1 : 0;
      if (Depth == 0)
        Group += Letter;
      Depth += Letter == '[' ? 1 : 0;
    }
    Groups[Group].push_back(Each.Value);
  }
  std::string Text;
  for (const auto &[Name, Values] : llvm::drop_end(
           Groups, Groups.size() - std::min<std::size_t>(Groups.size(), ShownArguments))) {
    const std::string Shown = llvm::join(llvm::ArrayRef(Values).take_front(ShownElements), ", ");
    Text += "\n  " + Name + " = ";
    if (Name.find('[') == std::string::npos)
      Text += Shown;
    else
      Text += "{" + Shown + (Values.size() > ShownElements ? ", ...}" : "}");
  }
  for (const auto &[Where, Set] : llvm::zip(Subject.Sites, Original.Learnt.Settings))
    if (Set.Host >= 0)
      Text += llvm::formatv("\n  {0} overlaps {1}: it starts at element {2} of it", Where.Name,
                            Subject.Sites[Set.Host].Name, Set.Offset);
  return Text;
}

std::string failureOf(const Target &Subject, const Outcome &Candidate, llvm::StringRef Errors) {
  if (const std::string Report = sanitizerReport(Errors); !Report.empty())
    return "the candidate alone fails a sanitizer: " + Report;
  if (Candidate.Ended == Ending::Outside)
    return llvm::formatv("the candidate {0} out of bounds: element {1} of {2}, which has {3}",
                         Candidate.Stray.Writes ? "writes" : "reads", Candidate.Stray.Index,
                         Subject.Sites[Candidate.Stray.Site].Name, Candidate.Stray.Length);
  if (Candidate.Ended == Ending::TooLong)
    return "the candidate hangs";
  if (Candidate.Ended != Ending::Died)
    return "the candidate alone traps: its behaviour is undefined";
  const Exit Ended{.Signal = static_cast<int>(Candidate.Work)};
  return Ended.Signal != 0 ? "the candidate crashes: it " + Ended.describe()
                           : "the candidate exits";
}

} // namespace

std::string firstDifference(const Target &Subject, const Outcome &Original,
                            const Outcome &Candidate, std::int64_t Work) {
  const double Bound = Subject.Tolerant ? errorBound(Subject, Original, Work) : 0;
  const std::size_t Count = std::max(Original.Results.size(), Candidate.Results.size());
  for (std::size_t Index = 0; Index < Count; ++Index) {
    const auto At = [&](const Outcome &Side) {
      return Listed(Index < Side.Results.size() ? Side.Results[Index] : "tthe end = nothing more");
    };
    const Listed Old = At(Original);
    const Listed New = At(Candidate);
    if (Old.Name != New.Name)
      return "the original gives " + Old.Name + " = " + Old.Value + " where the candidate gives " +
             New.Name + " = " + New.Value;
    if (Old.Value == New.Value)
      continue;
    const std::string Sentence =
        Old.Name + " is " + Old.Value + " in the original and " + New.Value + " in the candidate";
    if (!Subject.Tolerant ||
        (!Old.isFloating() && !(Old.Type == 't' && nearlyEqual(Old.Value, New.Value))))
      return Sentence;
    if (Old.isFloating() && !(std::abs(Old.number() - New.number()) <= Bound))
      return Sentence + llvm::formatv(", beyond the error bound of {0:e2}", Bound).str();
  }
  return {};
}

std::string explain(const Compiler &Tools, const Target &Subject, const Mismatch &Found,
                    unsigned Modes) {
  const Builds::Pair &Programs = *Found.Programs;
  std::string Errors;
  const Outcome Old = Tools.run(Programs.Original, Found.Given, Modes | List)[0];
  const Outcome New =
      Tools.run(Programs.Candidate, Found.Given, Modes | List, INT64_MAX, &Errors)[0];
  std::string How = New.Ended == Ending::Returned ? firstDifference(Subject, Old, New, Found.Work)
                                                  : failureOf(Subject, New, Errors);
  if (How.empty())
    How = "the candidate's results vary from call to call";

  llvm::SmallString<128> Path;
  if (const std::error_code Error =
          llvm::sys::fs::createTemporaryFile("loopwright-failure", "sh", Path))
    throw Obstacle("cannot write a temporary file: " + Error.message());
  writeFile(Path.str().str(),
            Tools.script(Programs.Original, Programs.Candidate, Found.Given, Modes));
  return "the versions of " + Subject.Title + " differ: " + How + "\nbuilt with " +
         Tools.nameOf(Programs.Candidate.Built) +
         "; the smallest failing input found:" + argumentsOf(Subject, Old) +
         "\nto reproduce it: sh " + Path.str().str();
}

} // namespace loopwright::oracle
