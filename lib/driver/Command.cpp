#include "driver/Command.h"

#include "driver/Compatibility.h"
#include "driver/Failure.h"

#include <clang/Driver/Types.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>

namespace loopwright::driver {
namespace {

using namespace options;
namespace path = llvm::sys::path;
namespace types = clang::driver::types;

/// One option with its values.
struct Flag {
  llvm::opt::Option Is;
  std::size_t Index;
  llvm::ArrayRef<std::string> Spelling;
  Words Values;

  template <typename... Ids> bool is(Ids... Any) const { return (Is.matches(Any) || ...); }
  PathArgument path() const { return {Index + Spelling.size() - 1, Values.front()}; }
};

std::vector<const char *> pointersTo(llvm::ArrayRef<std::string> Line) {
  std::vector<const char *> Pointers;
  for (const std::string &Word : Line)
    Pointers.push_back(Word.c_str());
  return Pointers;
}

std::vector<Flag> split(const Words &Line, std::size_t First) {
  const std::vector<const char *> Pointers = pointersTo(llvm::ArrayRef(Line).drop_front(First));
  unsigned MissingIndex = 0;
  unsigned MissingCount = 0;
  const llvm::opt::InputArgList Parsed = getDriverOptTable().ParseArgs(
      Pointers, MissingIndex, MissingCount, llvm::opt::Visibility(ClangOption));
  if (MissingCount != 0)
    wrongCall("the compiler flag '" + Line[First + MissingIndex] + "' needs a value");
  std::vector<Flag> Flags;
  for (const llvm::opt::Arg *Each : Parsed) {
    const std::size_t Index = First + Each->getIndex();
    if (!Flags.empty())
      Flags.back().Spelling = Flags.back().Spelling.take_front(Index - Flags.back().Index);
    Flags.push_back({Each->getOption(), Index, llvm::ArrayRef(Line).drop_front(Index),
                     Words(Each->getValues().begin(), Each->getValues().end())});
  }
  return Flags;
}

Words expandResponseFiles(const Words &Line, const std::string &Directory) {
  llvm::BumpPtrAllocator Storage;
  llvm::SmallVector<const char *> Expanded = llvm::to_vector(pointersTo(Line));
  if (llvm::Error Failed = llvm::cl::ExpansionContext(Storage, llvm::cl::TokenizeGNUCommandLine)
                               .setCurrentDir(Directory)
                               .expandResponseFiles(Expanded))
    throw Failure{toString(std::move(Failed))};
  return {Expanded.begin(), Expanded.end()};
}

/// Skips wrappers: `ccache distcc g++`, `loopwright launch --strict cc`.
std::size_t findCompiler(const Words &Line) {
  std::size_t Index = 0;
  const auto Wraps = [&] {
    const llvm::StringRef Name = path::filename(Line[Index]);
    if (Name == "launch")
      while (Index + 2 < Line.size() && Line[Index + 1].starts_with('-'))
        ++Index;
    return llvm::is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache", "env",
                               "loopwright", "launch"},
                              Name) ||
           (Index > 0 && Line[Index].find('=') != std::string::npos);
  };
  while (Index + 1 < Line.size() && Wraps() && !Line[Index + 1].starts_with('-'))
    ++Index;
  return Index;
}

/// Notes what the flag says about the call. False if a Command must not have it.
bool absorb(CompilerCall &Call, const Flag &Each) {
  if (Each.is(OPT_INPUT)) {
    Call.Inputs.push_back({Each.path(), Call.Language});
  } else if (Each.is(OPT__DASH_DASH)) {
    for (const auto &[Offset, Name] : llvm::enumerate(Each.Values))
      Call.Inputs.push_back({{Each.Index + 1 + Offset, Name}, Call.Language});
  } else if (Each.is(OPT_x)) {
    Call.Language = Each.Values[0] == "none" ? "" : Each.Values[0];
  } else if (Each.is(OPT_o)) {
    Call.Output = Each.Values[0];
  } else if (Each.is(OPT_MF)) {
    Call.Depfile = Each.Values[0];
  } else if (Each.is(OPT_Wp_COMMA) && Each.Values.size() == 2 && Each.Values[0].starts_with("-M")) {
    Call.Depfile = Each.Values[1];
    Call.WritesDepfile = true;
  } else if (Each.is(OPT_MD, OPT_MMD)) {
    Call.WritesDepfile = true;
  } else if (Each.is(OPT_E, OPT_M, OPT_MM, OPT_fsyntax_only)) {
    Call.MakesCode = false;
  } else {
    return !Each.is(OPT_c, OPT_S, OPT_M_Group, OPT_save_temps_EQ);
  }
  return false;
}

void notePaths(CompilerCall &Call, const Flag &Each) {
  if (Each.is(OPT_iquote))
    Call.QuoteDirectories.push_back(Each.path());
  else if (Each.is(OPT_I))
    Call.IncludeDirectories.push_back(Each.path());
  else if (Each.is(OPT_isystem))
    Call.SystemDirectories.push_back(Each.Values[0]);
  else if (Each.is(OPT_include, OPT_imacros))
    Call.ForcedIncludes.push_back(Each.path());
}

CompilerCall parseArguments(CompilerCall Call) {
  const std::vector<Flag> Flags = split(Call.Line, Call.FirstArgument);
  for (std::size_t Index = 0; Index < Flags.size(); ++Index) {
    const Flag &Each = Flags[Index];
    const auto Forwards = [&](llvm::StringRef Option) {
      return Each.is(OPT_Xclang) && Each.Values[0] == Option && Index + 1 < Flags.size();
    };
    if (Forwards("-include-pch") || Each.is(OPT_include_pch)) {
      Index += Each.is(OPT_Xclang) ? 1 : 0;
      llvm::append_range(Call.PrecompiledHeaderWords,
                         llvm::seq_inclusive(Each.Index, Flags[Index].path().Index));
      continue;
    }
    if (Forwards("-include"))
      Call.ForcedIncludes.push_back(Flags[Index + 1].path());
    notePaths(Call, Each);
    if (absorb(Call, Each))
      llvm::append_range(Call.Flags, Each.Spelling);
  }
  return Call;
}

} // namespace

Command CompilerCall::commandFor(const std::string &File, const std::string &ChosenLanguage) const {
  Command Unit = {Directory, File, Compiler, Flags, ChosenLanguage};
  if (!ChosenLanguage.empty()) {
    llvm::append_range(Unit.Flags, Words{"-x", ChosenLanguage});
    return Unit;
  }
  const types::ID Named = types::lookupTypeForExtension(path::extension(File).substr(1));
  if (Named == types::TY_INVALID)
    return Unit;
  const bool AsCxx = path::filename(Compiler).contains("++") ||
                     (Named == types::TY_CHeader && llvm::any_of(Flags, [](llvm::StringRef Word) {
                        return Word.starts_with("-std=") && Word.contains("++");
                      }));
  const types::ID Type = AsCxx ? types::lookupCXXTypeForCType(Named) : Named;
  if (Type != Named)
    return commandFor(File, types::getTypeName(Type));
  Unit.Language = types::getTypeName(Type);
  return Unit;
}

CompilerCall parseCall(const Words &Line, const std::string &Directory) {
  if (Line.empty())
    throw Failure{"a compile command is empty"};
  CompilerCall Call = {expandResponseFiles(Line, Directory), Directory};
  const std::size_t Index = findCompiler(Call.Line);
  // `distcc -c a.c` calls the default compiler.
  Call.Compiler = path::filename(Call.Line[Index]) == "distcc" ? "cc" : Call.Line[Index];
  Call.FirstArgument = Index + 1;
  return parseArguments(std::move(Call));
}

CompilerCall parseFlags(const Words &Flags) {
  return parseArguments({expandResponseFiles(Flags, "")});
}

Words flagsForParsing(const Words &Flags) {
  Words Kept;
  for (const Flag &Each : split(Flags, 0)) {
    if (Each.is(OPT_fopenmp, OPT_fopenmp_EQ)) {
      Kept.emplace_back("-D_OPENMP=201511");
    } else if (Each.is(OPT_include)) {
      // This way the driver does not look for a precompiled form.
      llvm::append_range(Kept, Words{"-Xclang", "-include", "-Xclang", Each.Values[0]});
    } else if (!Each.Is.hasFlag(Unsupported) &&
               !Each.is(OPT_UNKNOWN, OPT_fopenmp_simd, OPT_g_Group, OPT_g_flags_Group, OPT_Wa_COMMA,
                        OPT_Wl_COMMA, OPT_l, OPT_L, OPT_v, OPT_H, OPT_fplugin_EQ, OPT_flto_EQ,
                        OPT_mtune_EQ, OPT_fprofile_use, OPT_fprofile_use_EQ, OPT_ftime_report,
                        OPT__serialize_diags)) {
      llvm::append_range(Kept, Each.Spelling);
    }
  }
  return Kept;
}

} // namespace loopwright::driver
