#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

struct planned_roster {
  std::vector<worker_record*> members;  ///< By rank.
  std::set<worker_id> handing_over;     ///< Members only in order to pass their shards on.
};

/// Decides when a role's next generation can form, and of whom. Use it between generations.
class roster_planner {
 public:
  roster_planner(driver_state& job, host_table& hosts, std::size_t role)
      : job_{job}, hosts_{hosts}, role_{role}, counters_{job.roles[role]} {}

  /// Returns false while no generation may form, as when a worker that has left is still writing its checkpoint.
  bool let_leavers_go();

  /// The roster that must form now, if any. A successor would know of it: it is in the saved record.
  std::optional<planned_roster> plan(bool is_first);

  /// Whether the record must already count the next generation.
  bool is_recording() const { return record_ != record_state::none; }

  bool awaits_stragglers(bool is_first);

 private:
  enum class record_state : std::uint8_t { none, saving, saved };

  /// How long a ready worker waits for others that are still starting, so that they all join in one regrouping.
  static constexpr duration straggler_timeout = std::chrono::seconds{1};

  /// The workers that leave with shards pass them to those that stay, however few those are.
  std::optional<planned_roster> hand_over(int staying, int leaving);

  /// All the workers are leaving, and may hold the only slots. Half of them take the others' shards, so that those can
  /// go, and successors can start.
  std::optional<planned_roster> hand_over_among_leavers();

  /// Whether the shards should wait for workers that are still starting, so that they are not all moved to a few.
  bool awaits_heirs();

  /// Takes `count` of the candidates, and every other worker that holds shards.
  std::optional<planned_roster> select(std::vector<worker_record*> candidates, int count);

  /// If it is not, this has it recorded.
  bool is_recorded(const std::vector<worker_record*>& roster);

  driver_state& job_;
  host_table& hosts_;
  std::size_t role_;
  role_counters& counters_;
  record_state record_ = record_state::none;
  bool has_freed_slots_ = false;  ///< Leavers concentrate their shards only once, until another worker takes them.
  std::vector<worker_id> checkpointers_;
  std::optional<clock::time_point> stragglers_until_, heirs_until_;
  min_size_timeout min_size_timeout_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/roster_planner.ipp>
#endif
