// Linked into a copy of the command with --wrap=pread, so that each read waits for the locks of a `read_gate`.
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "graph/injected_faults.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" ssize_t __real_pread(int file, void* buffer, size_t count, off_t offset);

extern "C" ssize_t __wrap_pread(int file, void* buffer, size_t count, off_t offset) {
  struct flock range{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = static_cast<off_t>(count)};
  while (::fcntl(file, F_OFD_SETLKW, &range) != 0 && errno == EINTR) continue;
  range.l_type = F_UNLCK;
  ::fcntl(file, F_OFD_SETLK, &range);
  return support::survives_call("pread", file) ? __real_pread(file, buffer, count, offset) : -1;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
