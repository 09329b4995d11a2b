#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <gangway/elastic/detail/driver/driver_term.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// What a driver needs to know besides the user's `job_options`.
struct driver_setup {
  std::string job;                ///< A random ID for this run.
  std::uint64_t seed = 0;         ///< For the jitter of blacklist cooldowns.
  bool any_program = false;       ///< The workers might not use the library.
  std::string own_host;           ///< The driver's host name. Set if hosts are discovered through a rendezvous.
  join_reply for_joining_hosts;   ///< Sent to each host that joins by itself.
  std::optional<gang_node> node;  ///< Set if the job is sized in hosts.
  std::string machine;            ///< The name of the driver's machine. Set if `node` is.
  std::string loopback = "127.0.0.1";
  driver_term term;
  std::function<void(save_record)> save;  ///< The runtime calls it for that effect. It must not block.
};

}  // namespace gangway::detail::control
