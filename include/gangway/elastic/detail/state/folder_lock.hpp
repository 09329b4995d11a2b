#pragma once

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <filesystem>

#include <sys/file.h>
#include <unistd.h>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Locks the folder, to let one of the members that save the same bytes do the work. Nothing depends on it, so a holder
/// that may be frozen is waited for only as long as a slow disk would take.
inline void wait_for_other_writers(const descriptor& folder, std::size_t bytes) {
  using namespace std::chrono_literals;
  const deadline until{1s + std::chrono::duration<double>{static_cast<double>(bytes) / 50e6}};
  backoff pauses{1ms, 50ms};
  while (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && !until.passed()) pauses.pause(until);
}

/// Makes the names in a folder durable.
inline void flush_folder(const descriptor& folder, const std::filesystem::path& name) {
  if (::fsync(folder.get()) != 0 && errno != EINVAL) fail_system("cannot flush {}", name.string());
}

}  // namespace gangway::detail
