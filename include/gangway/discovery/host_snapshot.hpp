#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>

namespace gangway {

/// The usable hosts at one moment. It is immutable, cheap to copy, and may be shared between threads.
class host_snapshot {
 public:
  host_snapshot();
  explicit host_snapshot(host_list hosts);

  /// Oldest first.
  const host_list& hosts() const;
  int slots() const;

  bool contains(const std::string& name) const;

  /// 0 for a host that is absent or blacklisted.
  int slots_of(const std::string& name) const;

 private:
  struct contents;

  std::shared_ptr<const contents> contents_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/host_snapshot.ipp>
#endif
