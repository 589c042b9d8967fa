// Has the oracle judge a result.
#pragma once

#include "driver/Command.h"
#include "driver/Result.h"
#include "oracle/Oracle.h"

namespace loopwright::driver {

/// Fills in where and how the unit is compiled. Base has what the user asked of the oracle.
oracle::Request requestFor(const Command &Unit, oracle::Request Base);

/// Asks the oracle, tells the user its verdict on the file, and returns the exit status. Unless
/// Talkative, a pass is silent.
int judge(oracle::Request What, llvm::StringRef Shown, bool Talkative);

/// Judges each file that has a rewritten loop. A difference outranks a lack of evidence.
int verifyResult(const Result &Got, const std::vector<Command> &Units, const oracle::Request &Base,
                 bool Talkative);

} // namespace loopwright::driver
