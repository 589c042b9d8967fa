#include "driver/Instantiations.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace loopwright::driver {
namespace {

using transform::Outcome;
using transform::Rewritten;
using transform::Status;

constexpr std::size_t MaxInstantiations = 16;

struct Arm {
  std::string Condition;
  ir::NodeRef Tree;
  std::string Text;
};

bool isRewritten(const Outcome &Of) { return Of.Is == Status::Applied || Of.Is == Status::Guarded; }

bool mayGain(const frontend::Region &Loop, const Rewritten &Pattern) {
  const auto IsAuto = [](const directive::Clause &C) {
    return C.Kind == directive::ClauseKind::Auto;
  };
  bool Missed = false;
  for (const auto &[Asked, Got] : llvm::zip_equal(Loop.Code.Requests, Pattern.Outcomes)) {
    if (Got.Refused && Got.Refused->Why == ir::Reason::Malformed)
      return false;
    Missed |= Got.Is == Status::Refused ||
              (Got.Is == Status::Unchanged &&
               (Asked.What.Optional || llvm::any_of(Asked.What.Clauses, IsAuto)));
  }
  return Missed;
}

bool canBranch(const frontend::Region &Loop, const transform::Options &Limits) {
  const ir::Dialect &Language = Loop.Code.Around->dialect();
  return Loop.Instantiations && Limits.AllowGuards && Language.Cxx && Language.Year >= 2017 &&
         !ir::find(Loop.Code.Tree, [](const ir::NodeRef &N) {
           return N->is(ir::Kind::Label) || !N->Unique.empty() ||
                  (N->Loop && N->Loop->OwnedByPragma);
         });
}

/// Empty if the instantiation gains nothing over the pattern, or cannot be printed.
std::string textOf(const Rewritten &Instance, const std::ptrdiff_t AppliedInPattern,
                   const frontend::Region &Loop) {
  if (llvm::count_if(Instance.Outcomes, isRewritten) <= AppliedInPattern)
    return "";
  std::set<std::string> Labels;
  auto Printed = emit::print(Instance.Tree, Loop.Style, *Loop.Code.Around, Labels);
  const auto *Text = std::get_if<std::string>(&Printed);
  return Text ? *Text : "";
}

/// Adds what a directive came to in one instantiation to what is reported for it.
void record(Outcome &Reported, const Outcome &Instance, const std::string &Condition, bool HasArm) {
  if (HasArm && isRewritten(Instance)) {
    if (!isRewritten(Reported))
      Reported = {.Is = Status::Guarded, .Clauses = Instance.Clauses, .Remarks = Reported.Remarks};
    Reported.Guard += (Reported.Guard.empty() ? "" : " || ") + Condition +
                      (Instance.Guard.empty() ? "" : " && (" + Instance.Guard + ")");
    llvm::append_range(Reported.Remarks, Instance.Remarks);
  } else if (Instance.Refused) {
    Reported.Remarks.push_back("where " + Condition + ": " + Instance.Refused->Message);
    if (Reported.Refused && Reported.Refused->Why == ir::Reason::Template &&
        Instance.Refused->Why != ir::Reason::Malformed)
      Reported.Refused = Instance.Refused;
  }
}

ir::NodeRef chain(const std::vector<Arm> &Arms, const ir::NodeRef &Otherwise) {
  ir::NodeRef Rest = ir::block({Otherwise});
  for (const Arm &Each : llvm::reverse(Arms)) {
    const ir::NodeRef Condition =
        ir::make({.Is = ir::Kind::Literal, .Ty = ir::boolType(), .Text = Each.Condition});
    ir::Node Branch = *ir::ifThen(Condition, ir::block({Each.Tree}), Rest);
    Branch.Constant = true;
    Rest = ir::make(std::move(Branch));
  }
  return ir::sequence({Rest});
}

} // namespace

std::optional<std::set<std::string>> rewriteInstantiations(const frontend::Region &Loop,
                                                           const transform::Options &Limits,
                                                           Rewritten &Pattern) {
  if (!mayGain(Loop, Pattern) || !canBranch(Loop, Limits))
    return std::nullopt;
  const std::vector<Outcome> Generic = Pattern.Outcomes;
  const std::vector<frontend::Instantiation> Instances = Loop.Instantiations();
  std::set<std::string> Seen;
  std::vector<Arm> Arms;
  for (const auto &[Condition, Code] : llvm::ArrayRef(Instances).take_front(MaxInstantiations)) {
    const Rewritten Instance = transform::apply(Code.Tree, Code.Requests, *Code.Around, Limits);
    const std::string Text = textOf(Instance, llvm::count_if(Generic, isRewritten), Loop);
    Seen.insert(Condition + "\n" + Text);
    for (std::size_t Index = 0; Index < Generic.size(); ++Index)
      if (!isRewritten(Generic[Index]))
        record(Pattern.Outcomes[Index], Instance.Outcomes[Index], Condition, !Text.empty());
    if (Text.empty())
      continue;
    const std::string Operand = llvm::StringRef(Condition).contains("&&") && Instances.size() > 1
                                    ? "(" + Condition + ")"
                                    : Condition;
    if (const auto Same = std::ranges::find(Arms, Text, &Arm::Text); Same != Arms.end())
      Same->Condition += " || " + Operand;
    else
      Arms.push_back({Operand, Instance.Tree, Text});
  }
  if (!Arms.empty())
    Pattern.Tree = chain(Arms, Pattern.Tree ? Pattern.Tree : Loop.Code.Tree);
  return Seen;
}

} // namespace loopwright::driver
