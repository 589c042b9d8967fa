// What the user's `assume` and `reassociate` clauses allow.
#pragma once

#include "oracle/Oracle.h"
#include "oracle/Source.h"

namespace loopwright::oracle {

struct Promises {
  /// The keys of the functions whose floating-point results may differ.
  std::set<std::string> Reassociated = {};
  /// By function: groups of names that do not overlap. An empty group stands for all names.
  std::multimap<std::string, std::set<std::string>> Apart = {};
  std::set<std::string> PureFunctions = {};
};

/// Reads the request's clauses and those in the original's own directives. Puts probes in the
/// original that count its loops' trips, and that reject an input which breaks an assumption.
Promises readPromises(const Request &What, Source &Original, const Source &Candidate);

} // namespace loopwright::oracle
