// Linked into a copy of the command with --wrap, so that a test can strike in the middle of a chosen system call.
//
// GANGWAY_FAULTS names a folder. A file `write.halo-` in it applies to the first `write`, by any process, to a file
// whose name begins with `halo-`, and is then removed. It holds `kill`, `stop`, `EIO` or `ENOSPC`.
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

#include "graph/injected_faults.hpp"

namespace {

/// Returns false, with `errno` set, if the call must fail.
bool survives(const char* folder, const std::string& call, const std::filesystem::path& file) {
  const std::string wanted = call + '.' + file.filename().string();
  std::error_code ignored;
  for (const auto& fault : std::filesystem::directory_iterator{folder, ignored}) {
    if (!wanted.starts_with(fault.path().filename().string())) continue;
    std::string action;
    std::ifstream{fault.path()} >> action;
    if (!remove(fault.path(), ignored)) continue;
    if (action == "kill" || action == "stop") return ::kill(::getpid(), action == "kill" ? SIGKILL : SIGSTOP) == 0;
    errno = action == "EIO" ? EIO : ENOSPC;
    return false;
  }
  return true;
}

}  // namespace

bool support::survives_call(const char* call, int file) {
  const char* folder = std::getenv("GANGWAY_FAULTS");
  std::error_code ignored;
  return folder == nullptr || survives(folder, call,
                                       std::filesystem::read_symlink(
                                           std::filesystem::path{"/proc/self/fd"} / std::to_string(file), ignored));
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" ssize_t __real_write(int file, const void* bytes, size_t count);
extern "C" int __real_rename(const char* from, const char* to);

extern "C" ssize_t __wrap_write(int file, const void* bytes, size_t count) {
  return support::survives_call("write", file) ? __real_write(file, bytes, count) : -1;
}

extern "C" int __wrap_rename(const char* from, const char* to) {
  const char* folder = std::getenv("GANGWAY_FAULTS");
  return folder == nullptr || survives(folder, "rename", to) ? __real_rename(from, to) : -1;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
