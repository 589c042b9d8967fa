// A compiler's command line, taken apart.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace loopwright::driver {

using Words = std::vector<std::string>;

/// How one translation unit is compiled.
struct Command {
  /// What the other members are relative to. Empty: the current directory.
  std::string Directory = {};
  std::string File = {};
  /// Empty where the user gave only flags.
  std::string Compiler = {};
  /// Without inputs, outputs, dependency files and precompiled headers.
  Words Flags = {};
  /// As `-x` names it.
  std::string Language = {};

  bool isCxx() const { return llvm::StringRef(Language).starts_with("c++"); }
};

/// A path at the end of one word of a call: `-Iinclude`, or the word after `-I`.
struct PathArgument {
  std::size_t Index = 0;
  std::string Path = {};
};

struct Input {
  PathArgument File;
  /// From `-x`; empty if the file's name decides.
  std::string Language = {};
};

struct CompilerCall {
  /// The whole call with response files expanded: wrappers such as ccache, compiler, arguments.
  Words Line = {};
  std::string Directory = {};
  std::string Compiler = {};
  std::size_t FirstArgument = 0;
  Words Flags = {};
  std::vector<Input> Inputs = {};
  /// The last `-x`.
  std::string Language = {};
  std::string Output = {};
  /// Empty if the compiler derives the name.
  std::string Depfile = {};
  bool WritesDepfile = false;
  /// Not so with `-E`, `-M` and `-fsyntax-only`.
  bool MakesCode = true;
  std::vector<PathArgument> QuoteDirectories = {};
  std::vector<PathArgument> IncludeDirectories = {};
  Words SystemDirectories = {};
  std::vector<PathArgument> ForcedIncludes = {};
  /// The words that name a header which Clang has precompiled.
  std::vector<std::size_t> PrecompiledHeaderWords = {};

  Command commandFor(const std::string &File, const std::string &ChosenLanguage) const;
};

/// The line starts with the compiler or its wrappers. Throws a Failure.
CompilerCall parseCall(const Words &Line, const std::string &Directory = "");
/// The same for flags without a compiler.
CompilerCall parseFlags(const Words &Flags);

/// The flags that Clang knows and that bear on a parse, with OpenMP reduced to its macro.
Words flagsForParsing(const Words &Flags);

} // namespace loopwright::driver
