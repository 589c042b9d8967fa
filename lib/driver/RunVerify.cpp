// `loopwright verify ORIGINAL CANDIDATE`
#include "driver/Failure.h"
#include "driver/Job.h"
#include "driver/Verification.h"

namespace loopwright::driver {

int runVerify(const Job &Asked) {
  Selection Original = Asked.Inputs;
  if (Original.Files.size() != 2)
    wrongCall("'verify' takes two files: the original and the candidate");
  Original.Files.pop_back();
  oracle::Request Request = requestFor(commandsFor(Original).front(), Asked.Oracle);
  Request.Original = readFile(Asked.Inputs.Files[0]);
  Request.Candidate = readFile(Asked.Inputs.Files[1]);
  return judge(std::move(Request), Asked.Inputs.Files[1], /*Talkative=*/true);
}

} // namespace loopwright::driver
