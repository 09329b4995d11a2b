// Linked into a copy of an example. A worker that prints a line with GATE_TEXT in it then blocks for as long as the
// test holds its lock on GATE_FILE.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace {

const char* const gate_text = std::getenv("GATE_TEXT");
const char* const gate_file = std::getenv("GATE_FILE");

ssize_t write_then_wait(void* /*cookie*/, const char* bytes, std::size_t count) {
  const ssize_t written = ::write(STDOUT_FILENO, bytes, count);
  if (std::string_view{bytes, count}.find(gate_text) != std::string_view::npos) {
    const int file = ::open(gate_file, O_RDONLY | O_CLOEXEC);
    while (::flock(file, LOCK_SH) != 0 && errno == EINTR) continue;
    ::close(file);
  }
  return written;
}

[[maybe_unused]] const bool is_installed = [] {
  if (std::getenv("GANGWAY_WORKER") == nullptr || gate_text == nullptr || gate_file == nullptr) return false;
  stdout = ::fopencookie(nullptr, "w", {nullptr, write_then_wait, nullptr, nullptr});
  return true;
}();

}  // namespace
