#pragma once

#include <chrono>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/tls_files.hpp>

namespace gangway {

/// How to reach an etcd cluster, of version 3.4 or later.
struct etcd_cluster {
  /// Its members, as in `https://a:2379,https://b:2379`. The port is 2379 by default, and the scheme `https` if there
  /// is a user or a TLS file, or else `http`.
  std::string endpoints;
  tls_files tls;
  /// For a cluster that has authentication enabled.
  std::string user, password;
  /// How long one member may take to reply before the next is tried.
  duration request_timeout = std::chrono::seconds{3};
  /// How long the whole cluster may be unreachable before a call on a store, or entering a job, fails.
  duration outage_timeout = std::chrono::seconds{30};
};

}  // namespace gangway
