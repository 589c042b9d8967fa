// The example projects, built with an installed copy outside the checkout.
#include "support/Paths.h"
#include "support/Sandbox.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace loopwright::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test, protected Sandbox {
protected:
  void copyExample(const std::string &Name) const {
    fs::copy(inSource("examples/" + Name), path("my project"), fs::copy_options::recursive);
  }

  /// Installs in one place and moves to another.
  std::string install() const {
    succeed({"cmake", "--install", inBuild(""), "--prefix", path("first")});
    fs::rename(path("first"), path("moved prefix"));
    return path("moved prefix");
  }

  void edit(const std::string &Name, const std::string &From, const std::string &To) const {
    std::string Text = read(Name);
    write(Name, Text.replace(Text.find(From), From.size(), To));
  }

  void buildCMakeExample(const Arguments &Options) const {
    succeed(Arguments{"cmake", "-S", "my project", "-B", "build", "-DCMAKE_C_COMPILER=gcc"} +
            Options);
    const Arguments Build = {"cmake", "--build", "build", "-j", "2"};
    const Process First = run(Build, 7000);
    ASSERT_EQ(First.Status, 0) << First;
    succeed({"gcc", "-Imy project/include", "my project/src/main.c", "my project/src/filter.c",
             "-o", "plain"});
    EXPECT_EQ(succeed({"build/filter"}).Out, succeed({"./plain"}).Out);
    const std::string Header = "my project/include/checksum.h";
    const std::string Kept = "build/loopwright/filter" + path(Header);
    EXPECT_THAT(read(Kept), HasSubstr("loopwright with unroll(4)"));
    EXPECT_EQ(read(Header), readFile(inSource("examples/cmake-project/include/checksum.h")));
    EXPECT_THAT(succeed(Build).Out, Not(HasSubstr("Building")));

    edit(Header, "unroll(4)", "unroll(3)");
    succeed(Build);
    EXPECT_THAT(read(Kept), HasSubstr("loopwright with unroll(3)"));

    edit("my project/CMakeLists.txt", "STRICT", "STRICT OPTIONS --max-factor=2");
    const Process Refused = run(Build);
    EXPECT_NE(Refused.Status, 0);
    EXPECT_THAT(Refused.Out + Refused.Err,
                testing::ContainsRegex("my project/[a-z/]*\\.[ch]:[0-9:]* error"));
  }
};

TEST_F(Package, AMovedInstallWorksWithNinja) {
  copyExample("cmake-project");
  buildCMakeExample({"-GNinja", "-DCMAKE_PREFIX_PATH=" + install()});
}

TEST_F(Package, TheDebianPackageWorksWithMake) {
  succeed({"cpack", "--config", inBuild("CPackConfig.cmake"), "-B", path(), "-D",
           "CPACK_DEBIAN_FILE_NAME=loopwright.deb"});
  EXPECT_THAT(succeed({"dpkg-deb", "-f", "loopwright.deb", "Depends"}).Out,
              HasSubstr("libclang-cpp"));
  succeed({"dpkg-deb", "-x", "loopwright.deb", "root"});
  EXPECT_TRUE(has("root/usr/share/man/man1/loopwright.1"));
  EXPECT_THAT(succeed({llvmTool("clang-tidy"), "--load=root/usr/lib/libloopwright-tidy.so",
                       "--checks=-*,loopwright-*", "--list-checks"})
                  .Out,
              HasSubstr("loopwright-suggest"));
  copyExample("cmake-project");
  buildCMakeExample({"-GUnix Makefiles", "-DCMAKE_PREFIX_PATH=" + path("root/usr")});
}

TEST_F(Package, TheMakefileExampleTakesTheLauncherAsItsCompiler) {
  copyExample("make-project");
  const Arguments Make = {"make", "-C", "my project"};
  succeed(Make + Arguments{"CC=gcc"});
  const std::string Plain = read("my project/scores.o");
  const std::string Wanted = succeed({"my project/scores"}).Out;
  succeed(Make + Arguments{"clean"});
  const Arguments Launched =
      Make + Arguments{"CC='" + install() + "/bin/loopwright' launch --strict gcc"};
  succeed(Launched);
  EXPECT_TRUE(read("my project/scores.o") != Plain);
  EXPECT_EQ(succeed({"my project/scores"}).Out, Wanted);
  succeed(Launched + Arguments{"-q"});
  edit("my project/matvec.h", "jam(4)", "jam(2)");
  EXPECT_EQ(run(Launched + Arguments{"-q"}).Status, 1);
}

using SlowPackage = Package;

TEST_F(SlowPackage, FetchContentBuildsTheCommandFromGit) {
  copyExample("cmake-project");
  const std::string Commit =
      succeed({"git", "-C", inSource(""), "rev-parse", "HEAD"}).Out.substr(0, 40);
  edit("my project/CMakeLists.txt", "find_package(Loopwright REQUIRED)",
       "include(FetchContent)\nFetchContent_Declare(Loopwright GIT_REPOSITORY \"file://" +
           inSource("") + "\" GIT_TAG " + Commit + ")\nFetchContent_MakeAvailable(Loopwright)");
  buildCMakeExample({"-GNinja"});
}

} // namespace
} // namespace loopwright::test
