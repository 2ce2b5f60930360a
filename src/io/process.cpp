#include "io/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "io/text.h"

namespace diffcause {
namespace {

constexpr int could_not_start = 127;

/// All that the child needs, since it shares our memory until it starts the program and so must not allocate.
struct Prepared {
  const Launch& launch;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::array<int, 3> streams;
  pid_t parent;
};

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

bool lower_limit(int resource, std::uint64_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return false;
  limit.rlim_cur = limit.rlim_max = std::min<std::uint64_t>(limit.rlim_cur, most);
  return setrlimit(resource, &limit) == 0;
}

[[noreturn]] void become_program(const Prepared& child) {
  const Launch& launch = child.launch;
  bool ready = setsid() >= 0 && chdir(launch.folder.c_str()) == 0 && lower_limit(RLIMIT_CORE, 0) &&
               lower_limit(RLIMIT_DATA, launch.memory_limit) && lower_limit(RLIMIT_FSIZE, launch.file_size_limit);
  if (!launch.outlives_us) ready = ready && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == child.parent;
  // By way of higher numbers, because ours may be among the first three if we were started with those closed.
  std::array<int, 3> copies{};
  for (int i = 0; i < 3; ++i) copies[i] = fcntl(child.streams[i], F_DUPFD, 3);
  for (int i = 0; i < 3; ++i) ready = ready && dup2(copies[i], i) == i;
  closefrom(3);
  std::signal(SIGPIPE, SIG_DFL);
  if (ready) execve(child.arguments.front(), child.arguments.data(), child.environment.data());
  _exit(could_not_start);
}

pid_t start(const Prepared& child) {
  // posix_spawn can set neither limits nor a signal for our death, and fork would copy all our page tables.
  const pid_t id = vfork();  // NOLINT(bugprone-unsafe-functions): the child makes only system calls
  if (id == 0) become_program(child);
  if (id < 0) throw std::system_error(errno, std::generic_category(), "child process");
  return id;
}

pid_t start(Launch& launch) {
  const Descriptor null(open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null");
  const auto number = [&null](const Descriptor* stream) { return (stream != nullptr ? *stream : null).number(); };
  return start(Prepared{launch,
                        c_strings(launch.arguments),
                        c_strings(launch.environment),
                        {number(launch.input), number(launch.output), null.number()},
                        getpid()});
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  read_end.emplace(ends[0], "pipe");
  write_end.emplace(ends[1], "pipe");
}

Process::Process(Launch launch) : id_(start(launch)) {}

Process::~Process() {
  kill(-id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

std::optional<int> Process::status() const {
  // It is left unreaped, so that its number cannot go to another group before ours is killed.
  siginfo_t info{};
  if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    throw std::system_error(errno, std::generic_category(), "child process");
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* path = std::getenv("PATH");
  const std::string folders = std::string(path != nullptr ? path : "/usr/bin:/bin") + ":/usr/sbin:/sbin";
  for (const std::string_view folder : split(folders, ':')) {
    // A relative folder might be one of the inputs.
    if (!folder.starts_with('/')) continue;
    std::filesystem::path program = std::filesystem::path(folder) / name;
    std::error_code absent;
    if (is_regular_file(program, absent) && access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

}  // namespace diffcause
