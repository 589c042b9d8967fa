#include "driver/Job.h"

#include "driver/Destinations.h"
#include "driver/Diagnostics.h"
#include "driver/Failure.h"
#include "driver/Pipeline.h"
#include "driver/Report.h"
#include "driver/Verification.h"

namespace loopwright::driver {

int review(const Result &Got, const std::vector<Command> &Units, const Job &Asked, Settings Chosen,
           bool Talkative) {
  llvm::errs() << Got.ParseErrors;
  printDiagnostics(Got, Asked.Strict, llvm::errs());
  const bool HasRefusal = std::ranges::any_of(Got.Entries, &Entry::deservesWarning);
  if (!Got.ParseErrors.empty() || !Got.Errors.empty() || (HasRefusal && Asked.Strict))
    return BadInput;
  if (!Asked.Verify)
    return Done;
  if (Chosen.LineMarkers)
    return verifyResult(Got, Units, Asked.Oracle, Talkative);
  // Any edit moves the lines after it, so a change of `__LINE__` is no difference.
  Chosen.LineMarkers = true;
  return verifyResult(rewrite(Units, Chosen), Units, Asked.Oracle, Talkative);
}

std::vector<Output> reports(const Result &Got, const Job &Asked) {
  std::vector<Output> Outputs;
  if (!Asked.Report.empty())
    Outputs.push_back({Asked.Report, jsonReport(Got)});
  if (!Asked.Sarif.empty())
    Outputs.push_back({Asked.Sarif, sarifReport(Got, Asked.Strict)});
  for (const Output &Each : Outputs)
    protectSources(Got, Each.Path);
  return Outputs;
}

} // namespace loopwright::driver
