#include "driver/Pipeline.h"

#include "driver/Merge.h"
#include "driver/Parse.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <atomic>

namespace loopwright::driver {
namespace {

/// Trees are walked by recursion, and generated code nests deeply. Only touched pages cost memory.
constexpr unsigned StackBytes = 256U << 20U;

void inParallel(std::size_t Count, unsigned Jobs, llvm::function_ref<void(std::size_t)> Work) {
  const std::size_t Threads = llvm::hardware_concurrency(Jobs).compute_thread_count();
  std::atomic<std::size_t> Next = 0;
  std::vector<llvm::thread> Workers;
  while (Workers.size() < std::min(Count, Threads))
    Workers.emplace_back(std::optional(StackBytes), [&] {
      for (std::size_t Index = Next++; Index < Count; Index = Next++)
        Work(Index);
    });
  for (llvm::thread &Worker : Workers)
    Worker.join();
}

} // namespace

Result rewrite(const std::vector<Command> &Units, const Settings &Asked, const Progress &Tell) {
  Toolchains Compilers;
  std::vector<Plan> Plans(Units.size());
  std::vector<std::string> Errors(Units.size());
  std::map<std::string, bool> Entered;
  std::mutex Lock;
  std::size_t Finished = 0;
  inParallel(Units.size(), Asked.Jobs, [&](std::size_t Index) {
    Parsed Unit = parse(Units[Index], Compilers.of(Units[Index]), Asked);
    Plans[Index] = std::move(Unit.Planned);
    Errors[Index] = std::move(Unit.Errors);
    const std::lock_guard Guard(Lock);
    Entered.merge(Unit.Entered);
    if (Tell)
      Tell(Units[Index], ++Finished);
  });

  Result Joined = merge(std::move(Plans));
  Joined.Entered = std::move(Entered);
  for (const std::string &Text : Errors)
    Joined.ParseErrors += Text;
  return Joined;
}

} // namespace loopwright::driver
