#include "driver/Files.h"

#include "driver/Failure.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <filesystem>
#include <list>
#include <unistd.h>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;

std::error_code put(int Descriptor, llvm::StringRef Text) {
  llvm::raw_fd_ostream Stream(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  Stream << Text;
  const std::error_code Error = Stream.error();
  Stream.clear_error();
  return Error;
}

/// Does not truncate first, so the file keeps its blocks.
std::error_code overwrite(const std::string &Path, llvm::StringRef Text) {
  int Descriptor = -1;
  if (const std::error_code Error = fs::openFileForWrite(Path, Descriptor, fs::CD_OpenExisting))
    return Error;
  std::error_code Error = put(Descriptor, Text);
  if (!Error && fs::is_regular_file(Path))
    Error = fs::resize_file(Descriptor, Text.size());
  ::close(Descriptor);
  return Error;
}

bool isStandardOutput(llvm::StringRef Path) { return Path == "-" || Path == "/dev/stdout"; }

/// While it lives, Ctrl-C and its like wait.
class SignalShield {
public:
  SignalShield() {
    sigset_t All;
    sigfillset(&All);
    pthread_sigmask(SIG_BLOCK, &All, &Before);
  }
  ~SignalShield() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

private:
  sigset_t Before = {};
};

class StagedFile {
public:
  explicit StagedFile(const Output &What) : What(What), Target(realPath(What.Path)) {
    if (fs::status(Target, Before) || !fs::exists(Before))
      return;
    if ((Before.permissions() & fs::all_write) == fs::no_perms || !fs::can_write(Target))
      throw Failure{"cannot write '" + What.Path + "': the file is read-only"};
    Previous = readFile(Target);
  }
  ~StagedFile() {
    if (!Temporary.empty())
      (void)fs::remove(Temporary).value();
  }
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;

  void stage() {
    const llvm::StringRef Folder = llvm::sys::path::parent_path(Target);
    check(fs::create_directories(Folder));
    int Descriptor = -1;
    check(fs::createUniqueFile(Folder + "/.loopwright-%%%%%%%%", Descriptor, Temporary));
    std::error_code Error = put(Descriptor, What.Text);
    if (!Error && Previous) {
      // Only root may give a file away, and others' editors do not keep the owner either.
      (void)fs::changeFileOwnership(Descriptor, Before.getUser(), Before.getGroup()).value();
      Error = fs::setPermissions(Descriptor, Before.permissions());
    }
    if (!Error && What.Expected && ::fsync(Descriptor) != 0)
      Error = {errno, std::generic_category()};
    ::close(Descriptor);
    check(Error);
  }

  void requireUnchanged() const {
    if (What.Expected && readFile(Target) != *What.Expected)
      throw Failure{"'" + What.Path + "' changed while it was being rewritten"};
  }

  void commit() {
    Touched = true;
    check(Previous && Before.getLinkCount() > 1 ? overwrite(Target, What.Text)
                                                : fs::rename(Temporary, Target));
  }

  void undo() const {
    if (Touched && (Previous ? overwrite(Target, *Previous) : fs::remove(Target)))
      llvm::errs() << "loopwright: error: cannot restore '" << What.Path << "'\n";
  }

private:
  const Output &What;
  std::string Target;
  fs::file_status Before;
  std::optional<std::string> Previous;
  llvm::SmallString<128> Temporary;
  bool Touched = false;

  void check(std::error_code Error) const { require(Error, "write", What.Path); }
};

} // namespace

std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory) {
  llvm::SmallString<128> Joined(llvm::sys::path::is_absolute(Path) ? "" : Directory);
  llvm::sys::path::append(Joined, Path);
  (void)fs::make_absolute(Joined).value();
  llvm::sys::path::remove_dots(Joined);
  return Joined.str().str();
}

std::string realPath(llvm::StringRef Path) {
  std::error_code Error;
  const std::string Absolute = absolutePath(Path);
  const std::string Real = std::filesystem::weakly_canonical(Absolute, Error);
  return Error ? Absolute : Real;
}

std::string relativePath(llvm::StringRef Path, llvm::StringRef Folder) {
  return std::filesystem::path(Path.str()).lexically_relative(Folder.str());
}

bool isStream(llvm::StringRef Path) {
  fs::file_status Status;
  return isStandardOutput(Path) || (!fs::status(Path, Status) && fs::is_other(Status));
}

std::string readFile(const std::string &Path) {
  const auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                                  /*RequiresNullTerminator=*/false,
                                                  /*IsVolatile=*/true);
  require(Buffer.getError(), "read", Path);
  return (*Buffer)->getBuffer().str();
}

void writeAll(const std::vector<Output> &Outputs) {

  // A stream cannot be taken back and may wait for its reader, so it comes first.
  for (const Output &Each : Outputs) {
    if (isStandardOutput(Each.Path))
      require(put(STDOUT_FILENO, Each.Text), "write", "standard output");
    else if (isStream(Each.Path))
      require(overwrite(Each.Path, Each.Text), "write", Each.Path);
  }

  const SignalShield Shield;
  std::list<StagedFile> Files;
  for (const Output &Each : Outputs)
    if (!isStream(Each.Path))
      Files.emplace_back(Each).stage();
  for (const StagedFile &Each : Files)
    Each.requireUnchanged();
  try {
    for (StagedFile &Each : Files)
      Each.commit();
  } catch (const Failure &) {
    for (const StagedFile &Each : Files)
      Each.undo();
    throw;
  }
}

} // namespace loopwright::driver
