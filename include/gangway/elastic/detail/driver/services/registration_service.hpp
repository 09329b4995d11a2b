#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/driver_setup.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The time between heartbeats: a quarter of the heartbeat timeout, or of the progress timeout if that is shorter.
duration heartbeat_interval(const job_options& options);

/// Accepts or rejects the first message on each connection, and remembers which worker or agent is on the other end.
class registration_service {
 public:
  /// At most one ID is set. Neither is for a placement client, a joining host or a rejected connection.
  struct peer {
    worker_id worker = 0;
    agent_id agent = 0;
  };

  /// `placements` is null in a job without resources. `gang` is reset when the first worker registers.
  registration_service(const driver_setup& setup, driver_state& job, scheduler& scheduling, join_service& joins,
                       placement_service* placements, std::unique_ptr<restart_group>& gang);

  /// Empty until the connection has sent its first message.
  std::optional<peer> peer_on(connection_id connection) const;

  /// Null if the peer is not a worker, or has departed.
  worker_record* worker_on(connection_id connection, const peer& who);

  /// Handles a connection's first message. Replies with a `session_config` or a `dismissal`.
  void on_hello(connection_id connection, const message& what, bool has_ended);

  void on_closed(connection_id connection) { peers_.erase(connection); }

  /// Records a worker's pid, from its agent's report or its own hello, whichever arrives first.
  void on_started(worker_record& worker, int pid);

 private:
  /// These return null if the worker is rejected, and may then set a more specific `rejection`.
  worker_record* admit(connection_id connection, const worker_hello& hello, wire_error& rejection);
  worker_record* add_external_worker(const worker_hello& hello, wire_error& rejection);

  const driver_setup& setup_;
  driver_state& job_;
  scheduler& scheduler_;
  join_service& joins_;
  placement_service* placements_;
  std::unique_ptr<restart_group>& gang_;
  std::unordered_map<connection_id, peer> peers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/registration_service.ipp>
#endif
