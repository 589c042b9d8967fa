#include "driver/Merge.h"

#include "driver/Failure.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace loopwright::driver {
namespace {

/// std::stable_sort of libstdc++ 12 draws a deprecation warning from Clang.
template <typename Item, typename KeyOf> void sortStably(std::vector<Item> &Items, KeyOf Key) {
  std::multimap<std::invoke_result_t<KeyOf, Item>, Item> Sorted;
  for (Item &Each : Items) {
    const auto Rank = Key(Each);
    Sorted.emplace(Rank, std::move(Each));
  }
  llvm::move(llvm::make_second_range(Sorted), Items.begin());
}

/// Whether Wider's text serves the unit that wants Narrower too.
bool covers(const Change &Wider, const Change &Narrower) {
  if (Wider.Begin != Narrower.Begin || Wider.End != Narrower.End)
    return false;
  return Wider.Wanted == Narrower.Wanted ||
         (Wider.Instantiations && Narrower.Instantiations &&
          Wider.Instantiations->size() > Narrower.Instantiations->size() &&
          std::ranges::includes(*Wider.Instantiations, *Narrower.Instantiations));
}

Change conflict(llvm::ArrayRef<Change> Rivals) {
  Change Left = {Rivals.front().File, Rivals.front().Begin, Rivals.front().End};
  std::set<std::pair<unsigned, unsigned>> Reported;
  for (const Change &Rival : Rivals) {
    Left.Fallback.insert(Rival.Fallback.begin(), Rival.Fallback.end());
    for (const Entry &Each : Rival.Entries) {
      if (!Reported.emplace(Each.Directive.Offset, Each.Loop.Offset).second)
        continue;
      Left.Entries.push_back(
          {Each.What,
           Each.Directive,
           Each.Loop,
           transform::Status::Refused,
           "conflict",
           {Each.Directive, "conflict: this loop is compiled in several configurations that need "
                            "different rewrites"},
           {{Each.Loop, "'loopwright launch' rewrites it for each translation unit by itself"}}});
    }
  }
  Left.Wanted = Left.Fallback;
  return Left;
}

/// The rivals claim the same text.
Change settle(llvm::ArrayRef<Change> Rivals) {
  const Change &Widest = *std::ranges::max_element(Rivals, {}, [](const Change &Each) {
    return Each.Instantiations ? Each.Instantiations->size() : 0;
  });
  const bool Agreed =
      llvm::all_of(Rivals, [&](const Change &Each) { return covers(Widest, Each); });
  return Agreed ? Widest : conflict(Rivals);
}

auto placeOf(const Position &Where) { return std::pair(Where.File, Where.Offset); }

void addFiles(Result &Joined, Plan &Unit, std::size_t Index) {
  for (auto &[Key, Seen] : Unit.Files) {
    Seen.Unit = Index;
    File &Known = Joined.Files.try_emplace(Key, Seen).first->second;
    if (Known.Original != Seen.Original)
      throw Failure{"'" + Known.Shown + "' changed while it was being rewritten"};
    Known.IsInput |= Seen.IsInput;
    Known.HasDirective |= Seen.HasDirective;
  }
}

/// A directive outside of any region may still lie within the text that one replaces.
void dropOverlapped(Edits &All) {
  unsigned End = 0;
  std::erase_if(All, [&](const Edit &Each) {
    const bool Overlapped = Each.Begin < End;
    End = std::max(End, Each.End);
    return Overlapped;
  });
}

} // namespace

std::vector<Change> reconcile(std::vector<Change> Changes) {
  // Loose directives have no extent. They stand apart, as they compete only with their like.
  const auto Order = [](const Change &Each) {
    return std::tuple(Each.File, Each.Begin == Each.End, Each.Begin,
                      Each.Entries.front().Loop.Offset);
  };
  sortStably(Changes, Order);
  std::vector<Change> Settled;
  for (llvm::ArrayRef<Change> Left = Changes; !Left.empty();) {
    const Change &First = Left.front();
    unsigned End = First.End;
    const llvm::ArrayRef<Change> Rivals = Left.take_while([&](const Change &Each) {
      const bool Competes =
          Order(Each) == Order(First) || (Each.File == First.File && First.Begin != First.End &&
                                          Each.Begin != Each.End && Each.Begin < End);
      End = Competes ? std::max(End, Each.End) : End;
      return Competes;
    });
    Settled.push_back(settle(Rivals));
    Left = Left.drop_front(Rivals.size());
  }
  return Settled;
}

Result merge(std::vector<Plan> Units) {
  Result Joined;
  std::vector<Change> Changes;
  std::set<std::pair<std::pair<FileKey, unsigned>, std::string>> KnownErrors;
  for (const auto &[Index, Unit] : llvm::enumerate(Units)) {
    addFiles(Joined, Unit, Index);
    std::ranges::move(Unit.Changes, std::back_inserter(Changes));
    for (const Note &Error : Unit.Errors)
      if (KnownErrors.emplace(placeOf(Error.Where), Error.Message).second)
        Joined.Errors.push_back(Error);
  }

  std::set<std::pair<FileKey, unsigned>> ReportedLines;
  for (Change &Each : reconcile(std::move(Changes))) {
    if (!Each.Wanted.empty())
      Joined.Files.at(Each.File).Changes.merge(Each.Wanted);
    for (Entry &Told : Each.Entries) {
      ReportedLines.emplace(Told.Directive.File, Told.Directive.Line);
      Joined.Entries.push_back(std::move(Told));
    }
  }
  for (const Plan &Unit : Units)
    for (const Entry &Told : Unit.Inactive)
      if (ReportedLines.emplace(Told.Directive.File, Told.Directive.Line).second)
        Joined.Entries.push_back(Told);
  for (auto &[Key, Each] : Joined.Files)
    dropOverlapped(Each.Changes);

  sortStably(Joined.Entries, [&](const Entry &Told) {
    const File *In = Joined.fileAt(Told.Loop);
    return std::pair(In ? llvm::StringRef(In->Path) : "", Told.Loop.Offset);
  });
  return Joined;
}

} // namespace loopwright::driver
