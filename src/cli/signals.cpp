// A handler may neither allocate nor lock. It need not tidy up: temporary files have no names, and child processes die
// with us.

#include "cli/signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <climits>
#include <csignal>
#include <cstdint>
#include <span>

#include "cli/outputs.h"
#include "io/text.h"

namespace diffcause {
namespace {

void say(std::string_view text) { static_cast<void>(write(STDERR_FILENO, text.data(), text.size()) < 0); }

/// Without its end, and with question marks for control characters. Empty at the end of the file.
std::string_view read_line(int file, std::span<char> space) {
  std::size_t size = 0;
  for (char c = 0; size < space.size() && read(file, &c, 1) == 1 && c != '\n';)
    space[size++] = is_printable_ascii(c) ? c : '?';
  return {space.data(), size};
}

/// Each line starts with a range of addresses, and ends with the file that is mapped there.
std::string_view file_mapped_at(std::uint64_t address, std::span<char> space) {
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  for (std::string_view line; !(line = read_line(maps, space)).empty();) {
    const std::size_t dash = line.find('-');
    const std::size_t path = line.find('/');
    if (dash < path && path != std::string_view::npos && parse_unsigned(line.substr(0, dash), 16) <= address &&
        address < parse_unsigned(line.substr(dash + 1, line.find(' ') - dash - 1), 16))
      return line.substr(path);
  }
  return "an input";
}

void leave(int signal, siginfo_t* details, void* /*context*/) {
  if (signal == SIGBUS) {
    std::array<char, PATH_MAX + 128> space{};
    say("diffcause: ");
    say(file_mapped_at(std::bit_cast<std::uintptr_t>(details->si_addr), space));
    say(": it shrank or failed while it was being read\n");
  }
  _exit(trouble);
}

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  // Unlike ignoring it, a handler is not passed on to other programs.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  for (const int signal : {SIGINT, SIGTERM, SIGBUS}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // A job in the background is meant to ignore an interrupt.
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_sigaction = leave;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace diffcause
