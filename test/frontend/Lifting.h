// Runs the frontend on a text, in this process.
#pragma once

#include "driver/Installation.h"
#include "frontend/Action.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "support/Sandbox.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::test {

using Strings = std::vector<std::string>;

/// Flags starts with the language: `-xc` or `-xc++`.
inline void withFindings(const std::string &Text, const Arguments &Flags,
                         const frontend::Options &Given, const frontend::Receiver &Check) {
  const Sandbox Folder;
  const auto Files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  const Arguments Command = Arguments{driver::clangPath().str(), "-fsyntax-only", "-w"} + Flags +
                            Arguments{Folder.write("input", Text)};
  EXPECT_TRUE(
      clang::tooling::ToolInvocation(Command, frontend::makeAction(Given, Check), Files.get())
          .run());
}

/// The meaning on one line: `(+ i 1)`. A lifted call shows its summary after `=`.
inline std::string meaningOf(const ir::NodeRef &Wrapped) {
  const ir::NodeRef N = ir::bareValue(Wrapped);
  if (!N)
    return "-";
  if (N->is(ir::Kind::Literal))
    return N->Text +
           (N->Value && ir::toString(*N->Value) != N->Text ? "=" + ir::toString(*N->Value) : "");
  if (N->is(ir::Kind::Name))
    return "&" + N->Var->Name;
  if (N->is(ir::Kind::Load))
    return llvm::StringRef(meaningOf(N->child(0))).ltrim('&').str();
  if (const ir::NodeRef Summary = ir::inlined(N))
    return "=" + meaningOf(Summary);
  const std::string Dumped = ir::dump(N);
  std::string Text = N->Callee ? N->Callee->Name : Dumped.substr(0, Dumped.find_first_of(" \n"));
  if (N->is(ir::Kind::Binary) || N->is(ir::Kind::Unary))
    Text = ir::symbolOf(N->Operator);
  if (N->is(ir::Kind::Member))
    Text = (N->Arrow ? "->" : ".") + (N->Getter.empty() ? N->Text : N->Getter + "()");
  for (const ir::NodeRef &Child : N->Children)
    Text += Child ? " " + meaningOf(Child) : "";
  return "(" + Text + ")";
}

inline ir::NodeRef loopOf(const frontend::Lifted &Code) {
  return ir::find(Code.Tree, [](const ir::NodeRef &N) { return N->is(ir::Kind::Loop); });
}

/// What Describe says of each region.
inline Strings eachRegion(const std::string &Text, const Arguments &Flags,
                          const std::function<std::string(const frontend::Region &)> &Describe,
                          const frontend::Options &Given = {}) {
  Strings Found;
  withFindings(Text, Flags, Given, [&](const frontend::Findings &All, const auto &) {
    for (const frontend::Error &One : All.Errors)
      ADD_FAILURE() << One.Where.Line << ": " << One.Message;
    for (const frontend::Region &One : All.Regions)
      Found.push_back(Describe(One));
  });
  return Found;
}

/// A statement or an expression, and what is expected of it.
using Table = std::vector<std::pair<std::string, std::string>>;

/// Makes each row the body of a marked loop over `i`. Context ends within a function.
inline void expectOfBodies(const std::string &Context, const Arguments &Flags, const Table &Rows,
                           const std::function<std::string(const ir::NodeRef &)> &Describe) {
  std::string Text = Context;
  for (const auto &[Body, Expected] : Rows)
    Text += "\n#pragma loopwright unroll(2)\nfor (int i = 0; i < 9; i++) {" + Body + ";}";
  const Strings Found = eachRegion(Text + "}", Flags, [&](const frontend::Region &One) {
    return Describe(loopOf(One.Code)->body());
  });
  ASSERT_EQ(Found.size(), Rows.size());
  for (const auto &[Row, Got] : llvm::zip(Rows, Found))
    EXPECT_EQ(Got, Row.second) << Row.first;
}

} // namespace loopwright::test
