#include "oracle/Oracle.h"

#include "oracle/Comparison.h"
#include "oracle/Program.h"

#include <filesystem>

namespace loopwright::oracle {

Verdict verify(const Request &Given) {
  try {
    Request What = Given;
    What.Directory = std::filesystem::current_path() / What.Directory;
    if (What.Compilers.empty())
      What.Compilers = {""};
    Sandbox Box;
    if (!What.TestCommand.empty()) {
      if (What.Progress)
        What.Progress("running the test command");
      if (Verdict Tested = compareTestCommand(Box, What); Tested.Is != Finding::Same)
        return Tested;
    }
    Verdict Whole{Finding::Same};
    for (const std::string &Compiler : What.Compilers) {
      Verdict Found = Comparison(Box, What, Compiler).run();
      if (Found.Is == Finding::Different)
        return Found;
      if (Whole.Is == Finding::Same && Found.Is == Finding::Same)
        Whole.Message += (Whole.Message.empty() ? "" : "\n") + Found.Message;
      else if (Whole.Is == Finding::Same)
        Whole = Found;
    }
    return Whole;
  } catch (const std::exception &Failure) {
    return {Finding::NotExercised, Failure.what()};
  }
}

} // namespace loopwright::oracle
