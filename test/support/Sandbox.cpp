#include "support/Sandbox.h"

#include "support/Paths.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace fs = llvm::sys::fs;

namespace loopwright::test {

Arguments operator+(Arguments Left, const Arguments &Right) {
  Left.insert(Left.end(), Right.begin(), Right.end());
  return Left;
}

std::ostream &operator<<(std::ostream &Stream, const Process &Ended) {
  return Stream << "status " << Ended.Status << '\n' << Ended.Out << Ended.Err;
}

std::string readFile(llvm::StringRef Path) {
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  EXPECT_TRUE(Buffer) << "cannot read " << Path.str();
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

Sandbox::Sandbox() {
  llvm::SmallString<64> Created;
  llvm::SmallString<64> Real;
  if (fs::createUniqueDirectory("lw-test", Created) || fs::real_path(Created, Real))
    throw std::runtime_error("cannot create a temporary folder");
  Root = Real.str();
}

Sandbox::~Sandbox() { EXPECT_FALSE(fs::remove_directories(Root)); }

std::string Sandbox::path(llvm::StringRef Name) const {
  return Name.empty() ? Root : Root + "/" + Name.str();
}

std::string Sandbox::write(llvm::StringRef Name, llvm::StringRef Text) const {
  std::string Path = path(Name);
  EXPECT_FALSE(fs::create_directories(llvm::sys::path::parent_path(Path)));
  EXPECT_TRUE(std::ofstream(Path, std::ios::binary) << Text.str() << std::flush) << Path;
  return Path;
}

std::string Sandbox::read(llvm::StringRef Name) const { return readFile(path(Name)); }

bool Sandbox::has(llvm::StringRef Name) const { return fs::exists(path(Name)); }

Process Sandbox::run(const Arguments &Command, unsigned Seconds) const {
  llvm::SmallString<64> Out;
  llvm::SmallString<64> Err;
  EXPECT_FALSE(fs::createTemporaryFile("lw-test", "out", Out));
  EXPECT_FALSE(fs::createTemporaryFile("lw-test", "err", Err));
  const llvm::FileRemover RemoveOut(Out);
  const llvm::FileRemover RemoveErr(Err);

  std::vector<llvm::StringRef> Words = {"/usr/bin/env", "-C", Root};
  Words.insert(Words.end(), Command.begin(), Command.end());
  const int Status = llvm::sys::ExecuteAndWait(Words.front(), Words, std::nullopt,
                                               {{"", Out.str(), Err.str()}}, Seconds);
  return {Status, readFile(Out), readFile(Err)};
}

Process Sandbox::succeed(const Arguments &Command) const {
  const Process Ended = run(Command);
  EXPECT_EQ(Ended.Status, 0) << testing::PrintToString(Command) << '\n' << Ended;
  return Ended;
}

Process Sandbox::loopwright(const Arguments &Options) const {
  return run(Arguments{command()} + Options);
}

} // namespace loopwright::test
