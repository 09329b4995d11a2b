#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

struct driver_setup {
  std::string job;
  std::uint64_t seed = 0;
  bool any_program = false;  ///< The workers may not use the library.
  std::string own_host;      ///< Set if the hosts come through a rendezvous.
  join_reply for_joining_hosts;
  std::string loopback = "127.0.0.1";
};

duration heartbeat_interval(const job_options& options);

/// Answers the first message on each link with a welcome or a refusal, and knows from then on who is at its other end.
class reception {
 public:
  /// One of the two, or neither for a client, a joining host or whoever was turned away.
  struct peer {
    worker_id worker = 0;
    agent_id agent = 0;
  };

  reception(const driver_setup& setup, registry& job, staffing& staff, host_desk& joiners,
            std::optional<client_desk>& clients, std::optional<gang>& stand_in);

  /// Nothing for a link that has yet to be greeted.
  std::optional<peer> peer_on(connection_id link) const;
  void forget(connection_id link) { peers_.erase(link); }

  worker_record* worker_on(connection_id link, const peer& who);

  void greet(connection_id link, const message& what, bool has_ended);

  /// Its agent's word or its own, whichever comes first.
  void note_started(worker_record& worker, int pid);

 private:
  worker_record* admit(connection_id link, const worker_hello& hello, wire_error& refusal);

  worker_record* enrol_guest(const worker_hello& hello, wire_error& refusal);

  const driver_setup& setup_;
  registry& job_;
  staffing& staff_;
  host_desk& joiners_;
  std::optional<client_desk>& clients_;
  std::optional<gang>& gang_;
  std::unordered_map<connection_id, peer> peers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/registration_service.ipp>
#endif
