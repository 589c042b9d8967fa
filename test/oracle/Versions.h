// Writes two versions of a file as one text: `<%old%%new%>` marks where they differ.
#pragma once

#include "oracle/Oracle.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>
#include <set>

namespace loopwright::oracle {

inline Request versions(llvm::StringRef Text, const std::string &Path = "input.c") {
  Request What{.Path = Path};
  while (!Text.empty()) {
    const auto [Shared, Rest] = Text.split("<%");
    const auto [Old, New] = Rest.split("%>").first.split("%%");
    What.Original += Shared.str() + Old.str();
    What.Candidate += Shared.str() + New.str();
    Text = Rest.split("%>").second;
  }
  return What;
}

/// The script that a verdict names. Empty if there is none.
inline std::string reproducerOf(const Verdict &Found) {
  return llvm::StringRef(Found.Message)
      .split("to reproduce it: sh ")
      .second.split('\n')
      .first.str();
}

/// The exit status, a colon and the message.
inline std::string judged(const Request &What) {
  const Verdict Found = verify(What);
  std::filesystem::remove(reproducerOf(Found));
  return std::to_string(exitStatus(Found.Is)) + ": " + Found.Message;
}

template <typename... Texts> auto says(int Status, const Texts &...Parts) {
  return testing::AllOf(testing::StartsWith(std::to_string(Status) + ": "),
                        testing::HasSubstr(Parts)...);
}

/// The functions that a message says differ.
inline std::set<std::string> differing(llvm::StringRef Message) {
  std::set<std::string> Names;
  while (!(Message = Message.split("the versions of ").second).empty())
    Names.insert(Message.split(" differ").first.str());
  return Names;
}

} // namespace loopwright::oracle
