#include "oracle/Program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>
#include <filesystem>

namespace loopwright::oracle {
namespace {
namespace fs = std::filesystem;

constexpr unsigned ProgramSeconds = 20;
constexpr unsigned TestCommandSeconds = 600;
constexpr unsigned Repeats = 3;
constexpr double PrintedTolerance = 1e-4;
constexpr std::uintmax_t MaxCopiedBytes = std::uintmax_t{2} << 30;

/// The worth of the last digit of a decimal fraction. Zero for any other number.
double lastDigit(llvm::StringRef Number) {
  const auto [Digits, Exponent] = Number.split(Number.contains('E') ? 'E' : 'e');
  if (!Digits.contains('.') || Number.contains_insensitive('x'))
    return 0;
  return std::pow(10.0, std::strtod(Exponent.str().c_str(), nullptr) -
                            static_cast<double>(Digits.split('.').second.size()));
}

std::string excerpt(llvm::StringRef Line) {
  std::string Text;
  llvm::raw_string_ostream(Text).write_escaped(Line.take_front(160));
  return "\"" + Text + "\"";
}

std::string firstDifference(const std::string &Name, llvm::StringRef Left, llvm::StringRef Right,
                            bool Tolerant) {
  for (unsigned Line = 1; Left != Right; ++Line) {
    const llvm::StringRef A = Left.take_front(Left.split('\n').first.size() + 1);
    const llvm::StringRef B = Right.take_front(Right.split('\n').first.size() + 1);
    if (A != B && (!Tolerant || A.contains('\0') || !nearlyEqual(A.str(), B.str())))
      return "line " + std::to_string(Line) + " of " + Name +
             " differs\n  original:  " + excerpt(A) + "\n  candidate: " + excerpt(B);
    Left = Left.drop_front(A.size());
    Right = Right.drop_front(B.size());
  }
  return {};
}

std::string difference(const Behaviour &Original, const Behaviour &Candidate, bool Tolerant) {
  const Exit &A = Original.Ended;
  const Exit &B = Candidate.Ended;
  if (const std::string Report = sanitizerReport(B.Errors); !Report.empty())
    return "the candidate alone fails a sanitizer\n  " + Report;
  if (A.describe() != B.describe())
    return "the original " + A.describe() + ", the candidate " + B.describe();
  std::string Found = firstDifference("the output", A.Output, B.Output, Tolerant);
  if (Found.empty())
    Found = firstDifference("the error output", A.Errors, B.Errors, Tolerant);
  for (const auto &[Name, Text] : Original.Files)
    if (const auto Other = Candidate.Files.find(Name);
        Found.empty() && Other != Candidate.Files.end())
      Found = firstDifference("the file " + Name, Text, Other->second, Tolerant);
  if (Found.empty() &&
      !llvm::equal(llvm::make_first_range(Original.Files), llvm::make_first_range(Candidate.Files)))
    Found = "they write different sets of files";
  return Found;
}

unsigned allowance(const Exit &Original) {
  return 2 + static_cast<unsigned>(std::max(10 * Original.ProcessorSeconds, Original.ClockSeconds));
}

/// Links are followed, so that nothing written in the copy reaches the user's files.
void copyFolder(const fs::path &From, const fs::path &To) {
  std::uintmax_t Bytes = 0;
  const auto Options = fs::directory_options::skip_permission_denied |
                       fs::directory_options::follow_directory_symlink;
  for (auto Entry = fs::recursive_directory_iterator(From, Options); Entry != fs::end(Entry);
       ++Entry) {
    const fs::path Copy = To / Entry->path().lexically_relative(From);
    if (Entry->is_directory()) {
      const std::string Real = fs::canonical(Entry->path()).string() + "/";
      const bool Circular =
          fs::canonical(Entry->path().parent_path()).string().append("/").starts_with(Real);
      if (Circular || Entry->path().filename() == ".git" ||
          fs::equivalent(Entry->path(), To.parent_path()))
        Entry.disable_recursion_pending();
      else
        fs::create_directory(Copy);
    } else if (Entry->is_regular_file()) {
      Bytes += Entry->file_size();
      if (Bytes > MaxCopiedBytes)
        throw Obstacle("the command runs in a copy of " + From.string() +
                       ", which holds more than 2 GiB");
      fs::copy_file(Entry->path(), Copy);
      fs::last_write_time(Copy, Entry->last_write_time());
    }
  }
}

} // namespace

bool nearlyEqual(const std::string &Left, const std::string &Right) {
  const char *A = Left.c_str();
  const char *B = Right.c_str();
  while (*A != 0 && *B != 0) {
    if (!llvm::isDigit(*A) || !llvm::isDigit(*B)) {
      if (*A++ != *B++)
        return false;
      continue;
    }
    char *EndA = nullptr;
    char *EndB = nullptr;
    const double X = std::strtod(A, &EndA);
    const double Y = std::strtod(B, &EndB);
    const llvm::StringRef TextA(A, EndA - A);
    const llvm::StringRef TextB(B, EndB - B);
    const bool Integers = llvm::all_of(TextA, llvm::isDigit) && llvm::all_of(TextB, llvm::isDigit);
    const double Bound =
        (PrintedTolerance * std::max(X, Y)) + (1.5 * std::min(lastDigit(TextA), lastDigit(TextB)));
    if (TextA != TextB && (Integers || std::abs(X - Y) > Bound))
      return false;
    A = EndA;
    B = EndB;
  }
  return *A == *B;
}

std::string sanitizerReport(llvm::StringRef Errors) {
  for (const llvm::StringRef Line : llvm::split(Errors, '\n')) {
    if (Line.contains(": runtime error: "))
      return Line.str();
    if (const std::size_t At = Line.find("AddressSanitizer: "); At != llvm::StringRef::npos)
      return Line.substr(At).split(" on ").first.str();
  }
  return {};
}

Behaviour observe(Sandbox &Box, Command What) {
  What.Directory = Box.makeFolder();
  Behaviour Seen{.Ended = Box.run(What)};
  for (const fs::directory_entry &Entry : fs::recursive_directory_iterator(What.Directory))
    if (Entry.is_regular_file())
      Seen.Files[Entry.path().lexically_relative(What.Directory)] = readFile(Entry.path());
  fs::remove_all(What.Directory);
  return Seen;
}

Verdict compareRuns(const Runner &Original, const Runner &Candidate, const std::string &Subject,
                    bool Tolerant) {
  const Behaviour Wanted = Original(ProgramSeconds);
  if (const std::string Report = sanitizerReport(Wanted.Ended.Errors); !Report.empty())
    return {Finding::NotExercised, Subject + ": the original fails a sanitizer: " + Report};
  if (Wanted.Ended.TimedOut || Wanted.Ended.Signal != 0)
    return {Finding::NotExercised, Subject + ": the original " + Wanted.Ended.describe()};
  const Behaviour Got = Candidate(allowance(Wanted.Ended));
  const std::string Found = difference(Wanted, Got, Tolerant);
  if (Found.empty())
    return {Finding::Same, Subject + " behaves the same"};
  for (unsigned Repeat = 0; Repeat < Repeats && Got.Ended.Signal == 0; ++Repeat)
    if (!difference(Wanted, Original(ProgramSeconds), Tolerant).empty())
      return {Finding::Varies,
              Subject + ": the original's output varies from run to run, so it proves nothing"};
  return {Finding::Different, Subject + ": " + Found};
}

void copyWith(const Request &What, llvm::StringRef Text, const std::string &Copy) {
  const fs::path Home = fs::canonical(What.Directory);
  const fs::path Source = Home / What.Path;
  const fs::path File =
      (fs::weakly_canonical(Source.parent_path()) / Source.filename()).lexically_relative(Home);
  if (File.empty() || *File.begin() == "..")
    throw Obstacle("the command runs in a copy of " + Home.string() + ", and " + What.Path +
                   " is outside it");
  copyFolder(Home, Copy);
  writeFile(Copy / File, Text);
}

Exit runTestCommand(Sandbox &Box, const Request &What, llvm::StringRef Text) {
  // One name for all copies, since tests print their paths.
  const fs::path Copy = fs::path(Box.makeFolder()).replace_filename("copy");
  fs::create_directory(Copy);
  copyWith(What, Text, Copy);
  Exit Ended = Box.run({.Arguments = {"/bin/sh", "-c", What.TestCommand},
                        .Directory = Copy,
                        .Seconds = TestCommandSeconds});
  fs::remove_all(Copy);
  return Ended;
}

Verdict compareTestCommand(Sandbox &Box, const Request &What) {
  const auto Tail = [](const Exit &Ended) {
    const std::string Text =
        llvm::StringRef(Ended.Output + Ended.Errors).rtrim().take_back(1000).str();
    return Ended.describe() + (Text.empty() ? "" : "\n" + Text);
  };
  const Exit Wanted = runTestCommand(Box, What, What.Original);
  if (!Wanted.succeeded())
    return {Finding::NotExercised, "on the original, the test command " + Tail(Wanted)};
  const Exit Got = runTestCommand(Box, What, What.Candidate);
  if (!Got.succeeded())
    return {Finding::Different, "on the candidate alone, the test command " + Tail(Got)};
  const std::string Found =
      firstDifference("its output", Wanted.Output, Got.Output, What.Reassociate);
  if (Found.empty())
    return {Finding::Same, "the test command passes and prints the same"};
  for (unsigned Repeat = 0; Repeat < Repeats; ++Repeat)
    if (runTestCommand(Box, What, What.Original).Output != Wanted.Output)
      return {Finding::Same, "the test command passes; its output varies from run to run"};
  return {Finding::Different, "the test command passes, but " + Found};
}

} // namespace loopwright::oracle
