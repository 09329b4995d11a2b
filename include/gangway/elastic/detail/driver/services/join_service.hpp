#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/driver/services/node_list.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Admits hosts that join by themselves (`--join`, etcd, Kubernetes). For those hosts, it acts as both discovery and
/// launcher towards the rest of the driver.
class join_service {
 public:
  /// If `setup.own_host` is set, discovery lists the hosts that may join. Otherwise joined hosts add to its list.
  join_service(driver_state& job, scheduler& scheduling, const driver_setup& setup);

  node_list& nodes() { return nodes_; }

  void on_discovery(const host_list& found);

  /// Returns the reason if the host is rejected.
  std::optional<wire_error> admit(connection_id connection, const join_request& request);

  void on_message(connection_id connection, const message& what);

  void on_closed(connection_id connection);

  /// Disconnects hosts that have timed out or finished leaving.
  void tick(bool send_heartbeats);

  /// Replaces an effect that starts or stops a joined host's agent with a message to that host.
  void redirect(effect& next);

  void on_job_finished(const std::optional<wire_error>& failure);

  /// Whether the driver's own host is leaving, with no other left to take over. The job then counts as preempted.
  bool is_deserted() const;

  void add_to(job_record& record) const;

  /// Has the hosts stop those agents of earlier drivers that this one has not adopted.
  void settle_inherited_agents();

 private:
  struct joined_host {
    host listing;
    clock::time_point last_heard;
    std::vector<agent_id> inherited_agents;
    agent_id agent = 0;
    bool is_leaving = false;
    bool is_interrupted = false;  ///< It leaves because of a signal other than SIGTERM, so this is no preemption.
  };

  /// The host's command has got a stop signal other than SIGTERM.
  void on_signalled(connection_id connection, int signal);

  void on_agent_lost(agent_id agent, const std::string& why);

  bool is_own(const joined_host& each) const;
  bool does_other_host_stay() const;
  bool is_usable(const host& listed) const;

  /// Merges the discovered and the joined hosts, and passes the list to the scheduler.
  void publish_hosts();

  driver_state& job_;
  scheduler& scheduler_;
  std::string own_host_;
  bool own_host_joins_;  ///< Under an arbiter it does, like any other.
  node_list nodes_;
  host_list listed_;

  // A host's lease in etcd runs out during a suspension or an outage. For a while after either, a host that joins
  // counts as listed, and a list that lacks a joined host is held back.
  std::optional<host_list> held_list_;
  clock::time_point holds_lists_until_;

  std::map<connection_id, joined_host> joined_;
  std::map<std::string, connection_id> connections_;  ///< By host name, in lower case.
  std::map<agent_id, connection_id> agents_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/join_service.ipp>
#endif
