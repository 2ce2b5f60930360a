#include "io/output.h"

#include <fcntl.h>
#include <unistd.h>

namespace diffcause {

Output::Output(const std::string& path)
    : descriptor_(path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                  path == "-" ? "standard output" : path) {}

bool Output::is_terminal() const { return isatty(descriptor_.number()) == 1; }

void Output::flush() {
  descriptor_.write(buffer_);
  buffer_.clear();
}

void Output::finish() {
  flush();
  // Closing any descriptor of the file sends its pages to the server.
  descriptor_.require(close(fcntl(descriptor_.number(), F_DUPFD_CLOEXEC, 0)) == 0);
}

}  // namespace diffcause
