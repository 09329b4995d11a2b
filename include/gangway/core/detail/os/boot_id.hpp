#pragma once

#include <array>
#include <string>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A random ID of the running kernel, which all the machine's names and containers share. Empty without /proc.
inline std::string boot_id() {
  std::array<char, 36> uuid{};
  const descriptor file{::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC)};
  if (::read(file.get(), uuid.data(), uuid.size()) != std::ssize(uuid)) return {};
  return {uuid.data(), uuid.size()};
}

}  // namespace gangway::detail
