#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/drain.hpp>
#include <gangway/elastic/detail/driver/membership/link_failures.hpp>
#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>
#include <gangway/elastic/detail/driver/membership/rank_selection.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/downtime.hpp>

namespace gangway::detail::control {

/// Takes one role from each generation to the next. A new roster is made only when every member of the last has come
/// back or departed, so two generations never work at once, and losses that come together cost one regrouping.
class role_group {
 public:
  role_group(registry& job, host_roll& hosts, failure_record& failures, std::size_t role);

  /// What the finishing generation published.
  std::optional<std::string> output() const { return tally_.finished ? round_.output : std::nullopt; }

  void receive(worker_record& worker, const ready& request);

  void receive(worker_record& worker, const joined& report);

  void receive(worker_record& worker, const heartbeat& beat);

  void receive(const worker_record& worker, const publication& published);

  void receive(worker_record& worker, const done& report);

  /// Does whatever has become due. It looks at every worker only when the phase changes.
  void settle();

 private:
  enum class phase : std::uint8_t { gathering, forming, running, ending };

  /// What belongs to one generation.
  struct round {
    std::uint64_t generation = 0;
    std::vector<worker_id> members;  ///< By rank.
    std::uint64_t first_commit = 0;  ///< The one that its members adopted.
    clock::time_point progressed;
    clock::time_point return_by;  ///< While ending.
    bool is_announced = false;
    bool notified = false;
    bool is_refill = false;  ///< The notice costs no reset, as when it only makes up for losses, which have had theirs.
    std::optional<wire_error> revoked;
    bool had_casualty = false;
    cuts reported;
    std::optional<std::string> output;
  };

  /// Newcomers that start together join together, unless some take longer than this.
  static constexpr duration straggler_patience = std::chrono::seconds{1};

  static wire_error left_behind() { return {errc::revoked, "the other members have left this generation"}; }
  int size() const { return static_cast<int>(round_.members.size()); }
  bool is_first() const { return round_.generation == 0; }

  template <class Action>
  void for_members(Action action) {
    for (const worker_id id : round_.members) {
      if (worker_record* member = job_.find(id); member != nullptr && member->at < stage::departing) action(*member);
    }
  }

  void note_commits(worker_record& worker, std::uint64_t commits);

  void see_to_casualty();

  /// The generation ends at a commit, which the other members are still finishing, so nothing is revoked.
  void wind_down();

  void revoke(const wire_error& cause);

  void record(std::string name, decltype(event::fields) more = {});

  void announce();

  void require_progress();

  void supervise();

  bool awaits_stragglers();

  void await_members();

  /// The group broke, and yet every member is alive.
  void find_culprit();

  void gather();

  void form(int count);

  void finish();

  registry& job_;
  host_roll& hosts_;
  failure_record& failures_;
  std::size_t role_;
  role_tally& tally_;
  phase phase_ = phase::gathering;
  round round_;
  bool has_commits_ = false;
  worker_id checkpointer_ = 0;  ///< The next group must wait until it has gone.
  int size_before_losses_ = 0;
  std::optional<clock::time_point> stragglers_until_;
  shortage shortage_;
  downtime downtime_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/role_rendezvous.ipp>
#endif
