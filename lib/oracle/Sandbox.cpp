// llvm::sys::ExecuteAndWait has no working directory, no process group and, across threads, no
// time limit. Users' programs need all three.
#include "oracle/Sandbox.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <chrono>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loopwright::oracle {
namespace {

constexpr rlim_t MaxFileBytes = rlim_t{256} << 20;
constexpr unsigned ClockPerProcessorSecond = 6;
constexpr std::array Interrupts = {SIGINT, SIGTERM, SIGHUP};

// Waits for its input to close, which happens however the tool ends.
constexpr const char *JanitorScript = R"(read -r _
for group in "$0"/running/*; do [ -e "$group" ] && kill -KILL "-${group##*/}"; done 2>/dev/null
rm -rf "$0" 2>/dev/null || { sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"; })";

std::vector<char *> pointersTo(std::vector<std::string> &Words) {
  std::vector<char *> Pointers;
  Pointers.reserve(Words.size() + 1);
  for (std::string &Word : Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

void limit(int Resource, rlim_t Value) {
  const rlimit Limit{Value, Value + (Resource == RLIMIT_CPU ? 1 : 0)};
  setrlimit(Resource, &Limit);
}

/// Starts a process group. Streams are its standard input, output and error.
int start(const Command &What, const std::array<int, 3> &Streams, const sigset_t *Signals) {
  std::vector<std::string> Arguments = What.Arguments;
  const auto Program = llvm::sys::findProgramByName(Arguments.front());
  if (!Program)
    throw Obstacle("cannot find the program '" + Arguments.front() + "'");
  std::vector<std::string> Environment = What.Environment;
  for (char **Entry = environ; *Entry != nullptr; ++Entry) {
    const std::string Name = llvm::StringRef(*Entry).split('=').first.str() + "=";
    if (llvm::none_of(What.Environment, [&](llvm::StringRef Own) { return Own.starts_with(Name); }))
      Environment.emplace_back(*Entry);
  }
  const std::vector<char *> ArgumentList = pointersTo(Arguments);
  const std::vector<char *> EnvironmentList = pointersTo(Environment);

  const int Child = fork();
  if (Child < 0)
    throw Obstacle("cannot start '" + Arguments.front() + "'");
  setpgid(Child, Child);
  if (Child > 0)
    return Child;
  for (int Stream = 0; Stream < 3; ++Stream)
    dup2(Streams[Stream], Stream);
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_FSIZE, MaxFileBytes);
  limit(RLIMIT_CPU, What.Seconds);
  if (Signals != nullptr)
    pthread_sigmask(SIG_SETMASK, Signals, nullptr);
  if (What.Directory.empty() || chdir(What.Directory.c_str()) == 0)
    execve(Program->c_str(), ArgumentList.data(), EnvironmentList.data());
  _exit(127);
}

bool isInterrupted() {
  sigset_t Pending;
  sigpending(&Pending);
  return llvm::any_of(Interrupts, [&](int Signal) { return sigismember(&Pending, Signal) == 1; });
}

double toSeconds(const timeval &Time) {
  return static_cast<double>(Time.tv_sec) + (static_cast<double>(Time.tv_usec) * 1e-6);
}

Exit await(int Child, unsigned Seconds) {
  Exit Result;
  const auto Started = std::chrono::steady_clock::now();
  int Status = 0;
  rusage Usage{};
  while (wait4(Child, &Status, WNOHANG, &Usage) == 0) {
    // The pause is a fiftieth of the time so far, which is then the error of the clock.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(Result.ClockSeconds / 50, 3e-4, 0.02)));
    Result.ClockSeconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - Started).count();
    Result.TimedOut = Result.ClockSeconds > Seconds * ClockPerProcessorSecond;
    if (Result.TimedOut || isInterrupted())
      kill(-Child, SIGKILL);
  }
  kill(-Child, SIGKILL);
  Result.Status = WIFEXITED(Status) ? WEXITSTATUS(Status) : 0;
  Result.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  Result.TimedOut |= Result.Signal == SIGXCPU;
  Result.ProcessorSeconds = toSeconds(Usage.ru_utime) + toSeconds(Usage.ru_stime);
  return Result;
}

} // namespace

std::string Exit::describe() const {
  if (TimedOut)
    return "does not end within the time limit";
  if (Signal != 0)
    return "is killed by signal " + std::to_string(Signal) + " (" + strsignal(Signal) + ")";
  return "exits with status " + std::to_string(Status);
}

Sandbox::Sandbox() {
  llvm::SmallString<128> Path;
  std::array<int, 2> Pipe{};
  if (const std::error_code Error = llvm::sys::fs::createUniqueDirectory("loopwright", Path))
    throw Obstacle("cannot make a temporary folder: " + Error.message());
  if (llvm::sys::fs::make_absolute(Path) || llvm::sys::fs::create_directory(Path + "/running") ||
      pipe2(Pipe.data(), O_CLOEXEC) != 0)
    throw Obstacle("cannot prepare the temporary folder " + Path.str().str());
  Root = Path.str();
  Janitor = start({.Arguments = {"/bin/sh", "-c", JanitorScript, Root}}, {Pipe[0], 1, 2}, nullptr);
  close(Pipe[0]);
  Lifeline = Pipe[1];

  // An interrupt waits until the folder is gone.
  sigset_t Held;
  sigemptyset(&Held);
  for (const int Signal : Interrupts) {
    struct sigaction Action = {};
    sigaction(Signal, nullptr, &Action);
    if (Action.sa_handler != SIG_IGN)
      sigaddset(&Held, Signal);
  }
  pthread_sigmask(SIG_BLOCK, &Held, &SignalsBefore);
}

Sandbox::~Sandbox() {
  close(Lifeline);
  waitpid(Janitor, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &SignalsBefore, nullptr);
}

std::string Sandbox::makeFolder() {
  std::string Path = Root + "/" + std::to_string(Names++);
  if (const std::error_code Error = llvm::sys::fs::create_directory(Path))
    throw Obstacle("cannot make " + Path + ": " + Error.message());
  return Path;
}

Exit Sandbox::run(const Command &What) {
  const std::string Stem = Root + "/" + std::to_string(Names++);
  const auto Create = [](const std::string &Path) {
    return open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  };
  Command Confined = What;
  Confined.Environment.push_back("TMPDIR=" + Root);
  const std::array Streams = {open("/dev/null", O_RDONLY | O_CLOEXEC), Create(Stem + ".out"),
                              Create(Stem + ".err")};
  const int Child = start(Confined, Streams, &SignalsBefore);
  for (const int Stream : Streams)
    close(Stream);
  const std::string Mark = Root + "/running/" + std::to_string(Child);
  close(Create(Mark));
  Exit Result = await(Child, What.Seconds);
  unlink(Mark.c_str());
  if (isInterrupted())
    throw Obstacle("interrupted");
  Result.Output = readFile(Stem + ".out");
  Result.Errors = readFile(Stem + ".err");
  unlink((Stem + ".out").c_str());
  unlink((Stem + ".err").c_str());
  return Result;
}

void writeFile(const std::string &Path, llvm::StringRef Text) {
  llvm::Error Failure = llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
    Out << Text;
    return llvm::Error::success();
  });
  if (Failure)
    throw Obstacle("cannot write " + llvm::toString(std::move(Failure)));
}

std::string readFile(const std::string &Path) {
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : std::string();
}

std::vector<std::string> splitCommand(llvm::StringRef Line) {
  if (llvm::sys::fs::can_execute(Line) && Line.contains('/'))
    return {Line.str()};
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Words);
  return {Words.begin(), Words.end()};
}

} // namespace loopwright::oracle
