#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>

namespace gangway::detail::control {

/// Decides when a successor has heard enough to take over: from every host and member that can still answer, and enough
/// to know that no generation of the last driver can commit any more.
class roll_call {
 public:
  roll_call(const job_record& record, const job_options& options, clock::time_point now, duration time_to_return);

  void on_discovery(const host_list& listed);
  void on_message(clock::time_point now, connection_id connection, const message& what);
  void on_closed(connection_id connection);

  bool is_complete(clock::time_point now) const;

  /// Whether it has waited for the elastic timeout, and still cannot rule out that the last driver's work goes on.
  bool has_failed(clock::time_point now) const { return now - started_at_ >= options_.elastic_timeout; }

 private:
  /// The last driver's host is most likely dead, frozen or cut off, and the job stands still meanwhile.
  static constexpr duration wait_for_predecessor = std::chrono::milliseconds{250};

  void on_join(clock::time_point now, connection_id connection, const join_request& request);
  void on_agent(clock::time_point now, connection_id connection, const agent_hello& hello);
  void on_contact(clock::time_point now, std::uint32_t host);

  /// A commit needs every member, so a generation cannot commit once any member is known to be out of it.
  void on_out_of_generation(worker_id member);

  const job_record& record_;
  const job_options& options_;
  clock::time_point started_at_;
  duration time_to_return_;  ///< For this long, it waits for every host in the record, even if that is not listed.
  std::set<agent_id> agents_;
  std::map<worker_id, std::size_t> roles_of_members_;  ///< Of the unfinished roles. A member leaves it as it answers.
  std::set<std::size_t> working_roles_;                ///< Their last generation might still commit.
  std::optional<clock::time_point> first_contact_;
  std::optional<std::set<std::uint32_t>> silent_hosts_;  ///< In the record, and listed. Unset until discovery has run.
  std::set<std::uint32_t> heard_hosts_;
  std::map<agent_id, connection_id> awaited_agents_;    ///< With the connection of the host that has named each.
  std::map<worker_id, connection_id> awaited_members_;  ///< With the connection of the agent that has named each.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/failover/roll_call.ipp>
#endif
