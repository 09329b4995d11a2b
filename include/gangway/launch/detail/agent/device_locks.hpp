#pragma once

#include <map>
#include <set>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail::control {

/// Advisory locks by which the jobs on one machine see each other's devices.
///
/// A lock is a Unix socket with an abstract name, so it needs no file or permission, and ends with its process. Jobs
/// may share a device: each takes a numbered place behind the others, and so all agree on who came first.
class device_locks {
 public:
  /// Releases every other device. A device that cannot be locked is used without a lock.
  void hold_only(const std::set<std::string>& devices);

  bool is_held_by_earlier_job(const std::string& device) const;

 private:
  static constexpr int places = 8;

  struct lock {
    int place = 0;
    descriptor socket;
  };

  /// The last place before `end` that a job has taken, or -1.
  static int last_taken(const std::string& device, int end);

  std::map<std::string, lock> held_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/device_locks.ipp>
#endif
