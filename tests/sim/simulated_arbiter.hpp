#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include <gangway/elastic/detail/driver/driver_term.hpp>

#include "sim/world.hpp"

namespace sim {

/// etcd or Kubernetes: a lease, and beside it a record that only the lease's holder can replace.
struct simulated_arbiter {
  static constexpr duration lease = 500ms;

  driver_location holder;
  time_point expires_at;
  std::optional<saved_record> record;
  bool has_ended = false;
  int outages = 0;
  std::multiset<std::string> unreachable_from;  ///< These hosts still reach the others.

  bool answers(const world& env, const std::string& host) const {
    return outages == 0 && !env.is_partitioned(host) && !unreachable_from.contains(host);
  }
};

}  // namespace sim
