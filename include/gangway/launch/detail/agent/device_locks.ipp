#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/launch/detail/agent/device_locks.hpp>

namespace gangway::detail::control {

/// Calls `bind` or `connect` with the address of one place in a device's lock, and returns whether it succeeded.
inline bool call_at_device_lock(int (*call)(int, const sockaddr*, socklen_t), const descriptor& socket,
                                const std::string& device, int place) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name = fmt::format("gangway/device/{:x}/{}", std::hash<std::string>{}(device), place);
  const auto size = offsetof(sockaddr_un, sun_path) + 1 + name.copy(address.sun_path + 1, name.size());
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), static_cast<socklen_t>(size)) == 0;
}

inline descriptor device_lock_socket() { return descriptor{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)}; }

GANGWAY_INLINE void device_locks::hold_only(const std::set<std::string>& devices) {
  std::erase_if(held_, [&](const auto& entry) { return !devices.contains(entry.first); });
  allow_descriptors_for(devices.size() / 8);  // Room for two each, since a worker is given sixteen.
  for (const std::string& device : devices) {
    if (held_.contains(device)) continue;
    lock taken{last_taken(device, places) + 1, device_lock_socket()};
    while (taken.place < places && !call_at_device_lock(::bind, taken.socket, device, taken.place)) ++taken.place;
    if (taken.place < places) held_.emplace(device, std::move(taken));
  }
}

GANGWAY_INLINE bool device_locks::is_held_by_earlier_job(const std::string& device) const {
  const auto own = held_.find(device);
  return last_taken(device, own == held_.end() ? places : own->second.place) >= 0;
}

GANGWAY_INLINE int device_locks::last_taken(const std::string& device, int end) {
  const descriptor caller = device_lock_socket();
  int place = end - 1;
  while (place >= 0 && !call_at_device_lock(::connect, caller, device, place)) --place;
  return place;
}

}  // namespace gangway::detail::control
