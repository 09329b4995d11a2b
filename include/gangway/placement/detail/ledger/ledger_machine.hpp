#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/ledger/reservation.hpp>

namespace gangway::detail::placing {

/// Numbered from 1, in order of age, and never used again.
using group_id = std::uint64_t;

/// The ledger's decisions, with no I/O, threads or clock. Change what you will, then call `settle`. Reserving and
/// removing ask no node anything, so none can delay them or leave them half done.
class book {
 public:
  estate land;

  group_id add(reservation group);

  void remove(group_id id);

  /// The groups lose their bundles on a node that has been closed or removed.
  void vacate(const std::string& node);
  void vacate(const std::string& node, group_id id);

  group_id named(const std::string& name) const;

  const reservation* find(group_id id) const;

  placement_status status(group_id id) const;

  /// Places whatever can be placed. Groups that have lost a node go first, and the others in order of age.
  void settle();

  /// The groups whose status has changed since the last call.
  std::set<group_id> take_changes() { return std::exchange(changed_, {}); }

 private:
  std::vector<group_id> waiting_in(placement_state state) const;

  void mend_all();

  /// Half-held groups can wait for each other for ever. If this one would fit but for what such groups hold, itself
  /// included, those that must let go, the youngest first.
  bool untangle(group_id id, const std::vector<group_id>& broken);

  /// No group is given what one that waits ahead of it could use, so a large one does not starve.
  void admit_pending(bool retries);

  void attempt(group_id id, const std::vector<stock>& view, bool is_behind);

  void explain(group_id id, placement_outcome outcome, const std::string& reason);

  std::map<group_id, reservation> groups_;
  std::map<std::string, group_id> names_;
  std::set<group_id> waiting_, changed_;
  group_id last_id_ = 0;
  std::uint64_t windfalls_seen_ = 0;
  bool must_retry_ = false;
  bool has_newcomer_ = false;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/ledger_machine.ipp>
#endif
