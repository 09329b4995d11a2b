#pragma once

#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/os/boot_id.hpp>
#include <gangway/group/detail/api/locality.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string host_name(const membership& self) {
  if (!self.host.empty()) return self.host;
  std::string name(256, '\0');
  ::gethostname(name.data(), name.size() - 1);
  return name.substr(0, name.find('\0'));
}

GANGWAY_INLINE std::string locality(const membership& self) {
  static const std::string boot = boot_id();
  std::error_code without_proc;
  const auto network = std::filesystem::read_symlink("/proc/self/ns/net", without_proc);
  return fmt::format("{} {} {}", host_name(self), boot, network.string());
}

}  // namespace gangway::detail
