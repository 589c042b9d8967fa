#include "support/BenchKernel.h"

#include "support/Paths.h"

#include <llvm/Support/FileSystem.h>

namespace loopwright::test {

BenchKernel::BenchKernel(const std::string &Name)
    : Folder(inSource("bench/kernels/" + Name)), IsC(llvm::sys::fs::exists(Folder + "/kernel.c")) {
  Plain.Name = IsC ? "kernel.c" : "kernel.cpp";
  Plain.Flags = {IsC ? "-std=c11" : "-std=c++20", "-I" + Folder, "-I" + inSource("bench/kernels")};
  const std::string Text = readFile(Folder + "/" + Plain.Name);
  const auto [Before, After] = llvm::StringRef(Text).split("#pragma loopwright auto");
  Plain.Text = (Before + After).str();
}

Rewrite BenchKernel::with(const Arguments &Directives) const {
  Arguments Options;
  for (const std::string &Directive : Directives)
    Options.push_back("--at=" + Directive);
  return rewrite(Plain, Options);
}

Process BenchKernel::run(llvm::StringRef Text) const {
  if (!Box.has("main.o"))
    Box.succeed(Arguments{"gcc", "-c", Folder + (IsC ? "/main.c" : "/main.cpp")} + Plain.Flags);
  Box.write(Plain.Name, Text);
  Box.succeed(Arguments{IsC ? "gcc" : "g++", "-O2", "-Wall", "-Wextra", "-Wshadow", "-Werror",
                        "-ffp-contract=off", Plain.Name, "main.o", "-lm", "-o", "program"} +
              Plain.Flags);
  Process Ended = Box.run({"./program", "small"});
  Ended.Out = llvm::StringRef(Ended.Out).split(' ').second.str();
  return Ended;
}

void BenchKernel::expectSameBits(llvm::StringRef Text) const {
  const Process Got = run(Text);
  ASSERT_EQ(Got.Status, 0) << Got << Text.str();
  EXPECT_NE(Got.Out, "");
  EXPECT_EQ(Got.Out, run(Plain.Text).Out) << Text.str();
}

} // namespace loopwright::test
