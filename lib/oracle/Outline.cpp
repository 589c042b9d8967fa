#include "oracle/Outline.h"

#include "oracle/Changes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {
namespace {

struct Side {
  const Source &File;
  const Function &Owner;
  llvm::ArrayRef<Statement> Region = Owner.Body.Children;

  Span span() const { return {Region.front().Text.Begin, Region.back().Text.End}; }
  std::string header() const {
    return File.spelling({Region[0].Text.Begin, Region[0].Children[0].Text.Begin});
  }
  bool opensRewrite() const {
    return hasMarker(File.text({Region[0].Text.Begin, Region[0].Children[0].Text.Begin}));
  }
};

/// Narrows both regions to what differs. Returns whether a loop is around it.
bool narrow(Side &Old, Side &New) {
  const auto Same = [&](const Statement &A, const Statement &B) {
    return Old.File.spelling(A.Text) == New.File.spelling(B.Text);
  };
  const auto Several = [&] { return Old.Region.size() > 1 && New.Region.size() > 1; };
  for (bool InLoop = false;;) {
    while (Several() && Same(Old.Region.front(), New.Region.front())) {
      Old.Region = Old.Region.drop_front();
      New.Region = New.Region.drop_front();
    }
    while (Several() && Same(Old.Region.back(), New.Region.back())) {
      Old.Region = Old.Region.drop_back();
      New.Region = New.Region.drop_back();
    }
    const Statement &A = Old.Region[0];
    const Statement &B = New.Region[0];
    if (Old.Region.size() != 1 || New.Region.size() != 1 || A.Is != B.Is || A.Children.empty() ||
        B.Children.empty() || Old.header() != New.header() || New.opensRewrite() ||
        (A.Is != Statement::Kind::Block &&
         (A.Children.size() != B.Children.size() ||
          (A.Children.size() > 1 && !Same(A.Children[0], B.Children[0]) &&
           !Same(A.Children[1], B.Children[1])))))
      return InLoop;
    InLoop |= A.Is == Statement::Kind::Loop;
    Old.Region = A.Children;
    New.Region = B.Children;
  }
}

/// What both versions have around the region.
struct Frame {
  std::vector<std::string> Parameters;
  std::string Before;
  std::string After;
};

/// The constant that the last mention of the local before the region assigns to it, if it does.
std::string valueOnEntry(const Side &Old, const Local &Variable) {
  unsigned Last = Variable.DeclaredAt;
  for (const unsigned At : Variable.UsedAt)
    Last = At < Old.span().Begin ? std::max(Last, At) : Last;
  const std::string Words = Old.File.spelling({Last, Old.span().Begin});
  llvm::StringRef Value = Words;
  if (!Value.consume_front(" " + Variable.Name + " = "))
    return {};
  Value = Value.take_front(Value.find_first_of(",;"));
  const bool Varies = llvm::any_of(Old.Owner.Locals, [&](const Local &Other) {
    return Other.Is != Local::Kind::Constant &&
           (" " + Value.str()).find(" " + Other.Name + " ") != std::string::npos;
  });
  return Varies || Value.find_first_of("({[") != llvm::StringRef::npos ? "" : Value.str();
}

bool isStepped(const Local &Variable, const Statement &Outer) {
  const auto InStep = [&](unsigned At) { return Outer.Step.Begin <= At && At < Outer.Step.End; };
  return llvm::any_of(Variable.UsedAt, InStep) ||
         llvm::any_of(Outer.Children,
                      [&](const Statement &Child) { return isStepped(Variable, Child); });
}

Frame frameFor(const Side &Old, const Side &New, bool InLoop, bool KeepConstants) {
  const Span Region = Old.span();
  std::vector<const Local *> Free;
  std::set<std::string> Names;
  // From the last to the first, so that a type finds the sizes that it names.
  for (const Local &Each : llvm::reverse(Old.Owner.Locals)) {
    const bool Used = llvm::any_of(
        Each.UsedAt, [&](unsigned At) { return Region.Begin <= At && At < Region.End; });
    const bool InCandidate = llvm::any_of(New.Owner.Locals, [&](const Local &Other) {
      return Other.Name == Each.Name && Other.DeclaredAt < New.span().Begin &&
             llvm::any_of(
                 Other.UsedAt,
                 [&](unsigned At) { return New.span().Begin <= At && At < New.span().End; });
    });
    const bool InType = llvm::any_of(Free, [&](const Local *Later) {
      llvm::SmallVector<llvm::StringRef> Words;
      llvm::SplitString(Later->Declaration, Words, " []()+-*/,");
      return llvm::is_contained(Words, Each.Name);
    });
    if (Each.DeclaredAt < Region.Begin && (Used || InCandidate || InType) &&
        Names.insert(Each.Name).second)
      Free.insert(Free.begin(), &Each);
  }
  Frame Result;
  const bool IsCxx = Old.File.Parsed.IsCxx;
  for (const Local *Each : Free) {
    if (Each->Is == Local::Kind::Constant) {
      Result.Before += Each->Declaration + ";\n";
      continue;
    }
    const bool Keeps =
        Each->Is == Local::Kind::Scalar && (KeepConstants || isStepped(*Each, Old.Owner.Body));
    if (const std::string Value = Keeps ? valueOnEntry(Old, *Each) : ""; !Value.empty())
      Result.Before += Each->Declaration + " = " + Value + ";\n";
    else
      Result.Parameters.push_back(Each->Declaration);
    const bool LiveOut = llvm::any_of(Each->UsedAt, [&](unsigned At) {
      return At >= Region.End || (InLoop && At < Region.Begin);
    });
    if (Each->Is == Local::Kind::Scalar && LiveOut) {
      const std::string Copy = Each->Name + "_after";
      Result.Parameters.push_back("__typeof__(" + Each->Type + ") *" + Copy);
      Result.After += "__builtin_memcpy((void *)" + Copy + ", (const void *)&" + Each->Name +
                      ", sizeof *" + Copy + ");\n";
    } else if (Each->Is == Local::Kind::Aggregate && !IsCxx) {
      Result.Before += "#define " + Each->Name + " (*" + Each->Name + ")\n";
      Result.After += "#undef " + Each->Name + "\n";
    }
  }
  return Result;
}

Outline::Version define(const Side &From, const Frame &Around, const std::string &Name,
                        bool Returns) {
  const Span Region = From.span();
  const std::string Result = "__typeof__(" + (Returns ? From.Owner.ResultType : "void") + ")";
  const auto Line = [&](unsigned Offset) {
    return "#line " + std::to_string(From.File.lineAt(Offset)) + "\n";
  };
  const auto Text = [&](bool Probed) {
    return "\n" + Result + " " + Name + "(" +
           (Around.Parameters.empty() ? "void" : llvm::join(Around.Parameters, ", ")) + ") {\n" +
           Around.Before + "do {\n" + Line(Region.Begin) + From.File.render(Region, Probed) +
           "\n} while (0);\n" + Around.After +
           (Returns ? "static " + Result + " lw_none; return lw_none;\n" : "") + "}\n" +
           Line(From.Owner.Text.End);
  };
  return {From.Owner.Text.End, Text(false), Text(true)};
}

} // namespace

std::optional<Outline> outline(const Source &Original, const Source &Candidate,
                               const std::string &Key, const std::string &Name,
                               bool KeepConstants) {
  const Function *Before = Original.find(Key);
  const Function *After = Candidate.find(Key);
  if (Before == nullptr || After == nullptr || !Before->CanHaveSibling ||
      Before->Body.Children.empty() || After->Body.Children.empty())
    return std::nullopt;
  Side Old{Original, *Before};
  Side New{Candidate, *After};
  const Frame Around = frameFor(Old, New, narrow(Old, New), KeepConstants);
  const bool Returns = Before->ResultType != "void" &&
                       Original.spelling(Old.span()).find(" return ") != std::string::npos;
  return Outline{define(Old, Around, Name, Returns), define(New, Around, Name, Returns)};
}

} // namespace loopwright::oracle
