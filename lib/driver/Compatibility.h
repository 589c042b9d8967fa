// Everything that differs between the supported versions of LLVM.
#pragma once

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/Config/llvm-config.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the macro names a header, which is costly to include.
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#define LOOPWRIGHT_TIDY_REGISTRY <clang-tidy/ClangTidyModule.h>
#else
#include <clang/Driver/Options.h>
#define LOOPWRIGHT_TIDY_REGISTRY <clang-tidy/ClangTidyModuleRegistry.h>
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace loopwright::driver {

#if LLVM_VERSION_MAJOR >= 22
namespace options = clang::options;
using clang::getDriverOptTable;
#else
namespace options = clang::driver::options;
using clang::driver::getDriverOptTable;
#endif

/// Owns the options of one of Clang's diagnostic printers.
class DiagnosticStyle {
public:
  explicit DiagnosticStyle(bool Colors) { Options->ShowColors = Colors; }

#if LLVM_VERSION_MAJOR >= 21
  clang::DiagnosticOptions &get() const { return *Options; }

private:
  std::unique_ptr<clang::DiagnosticOptions> Options = std::make_unique<clang::DiagnosticOptions>();
#else
  clang::DiagnosticOptions *get() const { return Options.get(); }

private:
  llvm::IntrusiveRefCntPtr<clang::DiagnosticOptions> Options = new clang::DiagnosticOptions;
#endif
};

template <typename SarifResult> void locate(SarifResult &Result, clang::CharSourceRange Range) {
#if LLVM_VERSION_MAJOR >= 22
  Result.addLocations(Range);
#else
  Result.setLocations(Range);
#endif
}

} // namespace loopwright::driver
