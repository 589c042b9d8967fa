#include "driver/Toolchain.h"

#include "driver/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;
constexpr unsigned SecondsToAnswer = 30;

/// The call that makes the compiler list its search path, with the flags that bear on it.
Words questionFor(const Command &Unit, const std::string &Compiler) {
  Words Call = {"env",
                "-C",
                Unit.Directory.empty() ? "." : Unit.Directory,
                "-u",
                "CPATH",
                "LC_ALL=C",
                Compiler,
                "-E",
                "-v",
                "-x",
                Unit.isCxx() ? "c++" : "c",
                "/dev/null"};
  bool IsValue = false;
  for (const std::string &Flag : Unit.Flags) {
    const auto Starts = [&](const char *Prefix) { return Flag.starts_with(Prefix); };
    if (IsValue ||
        llvm::any_of(std::array{"--sysroot", "-isysroot", "-nostdinc", "-stdlib=", "-m32", "-mx32",
                                "-mabi=", "-mcpu=", "-specs=", "--specs=", "--target=", "-target",
                                "--gcc-toolchain="},
                     Starts))
      Call.push_back(Flag);
    IsValue = llvm::is_contained<llvm::StringRef>({"--sysroot", "-isysroot", "-target"}, Flag);
  }
  return Call;
}

std::string answerTo(const Words &Question) {
  llvm::SmallString<64> Answer;
  if (fs::createTemporaryFile("loopwright", "txt", Answer))
    return "";
  const llvm::FileRemover Remove(Answer);
  const std::vector<llvm::StringRef> Call(Question.begin(), Question.end());
  const int Status = llvm::sys::ExecuteAndWait("/usr/bin/env", Call, std::nullopt,
                                               {{"", "", Answer.str()}}, SecondsToAnswer);
  const auto Text = llvm::MemoryBuffer::getFile(Answer);
  return Status == 0 && Text ? (*Text)->getBuffer().str() : "";
}

Toolchain understand(llvm::StringRef Answer, const std::string &Directory) {
  const llvm::StringRef Target = Answer.split("Target: ").second.split('\n').first;
  const llvm::StringRef List =
      Answer.split("#include <...> search starts here:\n").second.split("End of search list").first;
  if (Target.empty())
    return {};
  Toolchain Found = {{"--target=" + Target.str(), "-nostdlibinc"}};
  // Clang's own headers take the place of the compiler's in the search order.
  std::string Position = "-isystem";
  for (const llvm::StringRef Line : llvm::split(List.trim(), '\n')) {
    const std::string Folder = absolutePath(Line.trim(), Directory);
    const bool IsGccs = fs::exists(Folder + "/stdint-gcc.h");
    if (IsGccs)
      Found.PrivateHeaders = Folder;
    if (IsGccs || fs::exists(Folder + "/__stddef_max_align_t.h"))
      Position = "-idirafter";
    else if (!Line.empty() && !Folder.ends_with("include-fixed"))
      llvm::append_range(Found.Flags, Words{Position, Folder});
  }
  return Found;
}

} // namespace

Toolchain Toolchains::of(const Command &Unit) {
  const bool NeedsOpenMPHeader = llvm::is_contained(Unit.Flags, "-fopenmp");
  const std::string Compiler = Unit.Compiler.empty() && NeedsOpenMPHeader ? "cc" : Unit.Compiler;
  if (Compiler.empty() || Unit.Language == "cuda" ||
      llvm::sys::path::filename(Compiler).starts_with("clang"))
    return {};
  const Words Question = questionFor(Unit, Compiler);
  const std::lock_guard Guard(Lock);
  const auto [Slot, IsNew] = Known.try_emplace(Question);
  if (IsNew)
    Slot->second = understand(answerTo(Question), Unit.Directory);
  return Slot->second;
}

} // namespace loopwright::driver
