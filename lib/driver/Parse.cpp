#include "driver/Parse.h"

#include "driver/Compatibility.h"
#include "driver/Files.h"
#include "driver/Installation.h"
#include "driver/Planner.h"
#include "frontend/Action.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace loopwright::driver {
namespace {

/// A folder that exists only for the parser.
constexpr llvm::StringLiteral BorrowedHeaders = "/loopwright-borrowed-headers";

/// Prints errors, but for those about flags that only the user's compiler knows.
class ErrorPrinter : public clang::TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    using namespace clang::diag;
    if (Level != clang::DiagnosticsEngine::Note)
      Shown = Level >= clang::DiagnosticsEngine::Error &&
              !llvm::is_contained<unsigned>(
                  {err_drv_unsupported_opt, err_drv_unsupported_opt_for_target,
                   err_drv_unsupported_option_argument, err_drv_clang_unsupported},
                  Info.getID());
    if (Shown)
      TextDiagnosticPrinter::HandleDiagnostic(Level, Info);
  }

private:
  bool Shown = false;
};

Words commandLine(const Command &Unit, const Toolchain &Compiler) {
  Words Line = {clangPath().str(), "-fsyntax-only", "-w", "-fno-caret-diagnostics"};
  // The user's target wins over the compiler's, and the user's folders come before its.
  llvm::append_range(Line, llvm::ArrayRef(Compiler.Flags).take_front());
  llvm::append_range(Line, flagsForParsing(Unit.Flags));
  if (!Compiler.Flags.empty())
    llvm::append_range(Line, llvm::drop_begin(Compiler.Flags));
  // Some of what GCC accepts is an error for Clang unless the warning is turned off.
  if (Compiler.isGcc())
    llvm::append_range(Line, Words{"-Wno-everything", "-idirafter", BorrowedHeaders.str()});
  if (Unit.Language == "cuda")
    Line.emplace_back("--cuda-host-only");
  Line.push_back(Unit.File.starts_with('-') ? "./" + Unit.File : Unit.File);
  return Line;
}

/// Has a working directory of its own, which the threads of a process otherwise share.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystemFor(const Toolchain &Compiler) {
  const auto Borrowed = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  // Older Clangs reject the arguments that GCC's headers give this attribute.
  for (const char *Name : {"/omp.h", "/openacc.h", "/quadmath.h"})
    Borrowed->addFile(BorrowedHeaders + Name, 0,
                      llvm::MemoryBuffer::getMemBufferCopy(
                          "#define __malloc__(...) __malloc__\n#include \"" +
                          Compiler.PrivateHeaders + Name + "\"\n#undef __malloc__\n"));
  const auto Layers = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(Borrowed);
  Layers->pushOverlay(llvm::vfs::createPhysicalFileSystem());
  return Layers;
}

std::map<std::string, bool> enteredFiles(const clang::SourceManager &Sources) {
  std::map<std::string, bool> Names;
  for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); ++Index) {
    const clang::SrcMgr::SLocEntry &Entered = Sources.getLocalSLocEntry(Index);
    if (Entered.isFile() && Entered.getFile().getContentCache().OrigEntry)
      Names.emplace(Entered.getFile().getName(),
                    clang::SrcMgr::isSystem(Entered.getFile().getFileCharacteristic()));
  }
  return Names;
}

} // namespace

Parsed parse(const Command &Unit, const Toolchain &Compiler, const Settings &Asked) {
  Parsed Got;
  bool Finished = false;
  const auto Receive = [&](const frontend::Findings &Found, const clang::SourceManager &Sources) {
    Got.Planned = plan(Found, Sources, Asked);
    Got.Entered = enteredFiles(Sources);
    Finished = true;
  };

  llvm::raw_string_ostream Stream(Got.Errors);
  Stream.enable_colors(Asked.Colors);
  const DiagnosticStyle Style(Asked.Colors);
  ErrorPrinter Printer(Stream, Style.get());
  const auto Disk = fileSystemFor(Compiler);
  if (const std::error_code Error =
          Disk->setCurrentWorkingDirectory(absolutePath(".", Unit.Directory)))
    return {.Errors = "loopwright: error: cannot enter '" + Unit.Directory +
                      "': " + Error.message() + "\n"};
  const auto Files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), Disk);
  const bool Survived = llvm::CrashRecoveryContext().RunSafely([&] {
    clang::tooling::ToolInvocation Clang(commandLine(Unit, Compiler),
                                         frontend::makeAction(Asked.Find, Receive), Files.get());
    Clang.setDiagnosticConsumer(&Printer);
    Clang.run();
  });
  if (!Finished && Got.Errors.empty())
    Stream << "loopwright: error: " << (Survived ? "cannot parse '" : "internal error in '")
           << Unit.File << "'\n";

  if (!Unit.Directory.empty())
    for (auto &[Key, Each] : Got.Planned.Files)
      Each.Shown = Each.Path;
  return Got;
}

} // namespace loopwright::driver
