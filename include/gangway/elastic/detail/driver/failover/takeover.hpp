#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/failover/driver_parts.hpp>
#include <gangway/elastic/detail/driver/failover/roll_call.hpp>

namespace gangway::detail::control {

/// The start of a successor. It admits hosts at once, because they then send their agents and workers to it. What those
/// say is kept until the roll call is complete. Then it rebuilds the driver's tables from that and the record, and
/// passes the messages on, so that the rest of the driver sees the usual ones.
class takeover {
 public:
  /// Takes a connection's next message, or its end.
  using receiver = std::function<void(connection_id, const std::optional<message>&)>;

  /// Restores all that depends on no other process.
  takeover(const driver_parts& parts, const saved_record& inherited);

  void on_discovery(const host_list& listed) { roll_.on_discovery(listed); }

  /// Takes a message, or the end of a connection. Returns false if the driver must handle it now.
  bool keep(connection_id connection, const std::optional<message>& what);

  bool is_due() const { return job_.stopping || roll_.is_complete(job_.now) || roll_.has_failed(job_.now); }

  void complete(const receiver& pass_on);

 private:
  void restore_counts(const saved_record& inherited);
  void adopt_agent(connection_id connection, const agent_hello& hello, const receiver& pass_on);
  void adopt_worker(host_record& host, const hosted_worker& hosted);
  void adopt_members(std::size_t role);
  void count_as_lost(worker_id id, std::size_t role, int rank);

  driver_parts parts_;
  driver_state& job_;
  job_record record_;
  roll_call roll_;
  std::set<agent_id> agents_ = record_.agents.as_set();
  std::set<worker_id> in_job_, ended_;
  std::vector<worker_id> abandoned_;
  std::map<worker_id, start_worker> orders_;
  std::set<connection_id> joined_;
  std::vector<std::pair<connection_id, std::optional<message>>> kept_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/failover/takeover.ipp>
#endif
