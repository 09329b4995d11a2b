#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/elastic/detail/driver/driver_setup.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// torchrun's rules for a job that is sized in hosts (`gang_node`): which hosts may join, which of them are used, and
/// in which order. In any other job it changes nothing.
class node_list {
 public:
  node_list(driver_state& job, const driver_setup& setup) : job_{job}, setup_{setup} {}

  bool is_sized_in_hosts() const { return setup_.node.has_value(); }

  /// The name of the driver's machine, if other hosts print the job's failure too.
  const std::string& own_machine() const { return setup_.machine; }

  /// Returns the reason if the host is rejected.
  std::optional<wire_error> add(const join_request& request);
  void remove(const std::string& host) { joined_.erase(host); }

  /// Given the hosts in order of arrival, drops those that must wait as spares, and sets the job's minimum size.
  void select(host_list& hosts);

  /// Whether the first generation must wait, in case more hosts come.
  bool is_in_last_call() const;

  /// Tells the user of a last call that takes long enough to notice.
  void tick();

  host_list in_rank_order(host_list hosts) const;

  /// Gives a gang that is starting its hosts' roles and master address.
  void on_gang_starting(std::vector<rank_env>& ranks);

  /// Why this host must not report the job's success as its own, if so.
  std::optional<wire_error> never_used(const std::string& host) const;

 private:
  struct joined_node {
    gang_node node;
    bool was_used = false;
  };

  /// The driver's own, for a host that has not given one.
  const gang_node& node_of(const std::string& host) const;

  std::optional<wire_error> check_node(const join_request& request) const;

  driver_state& job_;
  const driver_setup& setup_;
  std::map<std::string, joined_node> joined_;
  std::optional<clock::time_point> last_call_ends_;
  bool has_announced_last_call_ = false;
  int selected_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/node_list.ipp>
#endif
