#pragma once

#include <functional>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// Holds back what a driver must not do before its record is saved. A save succeeds only for the holder of the lease,
/// so a driver that has been replaced does none of it, whatever its clock says. With no arbiter nothing is held back.
class save_barrier {
 public:
  using action = std::function<void()>;

  bool is_enabled() const { return is_enabled_; }
  void enable() { is_enabled_ = true; }

  /// Runs `next` once a record made from now on is saved. Actions run in the order of these calls.
  void after_saving(action next);

  /// Has the record saved soon, if it has changed.
  void request() { is_requested_ = true; }

  /// Runs all actions at once from now on: the user has stopped the job, or the arbiter has stayed away.
  void lift();

  bool is_holding() const { return !next_.empty() || !in_flight_.empty(); }

  // For the `record_keeper`.

  bool needs_save() const { return !next_.empty(); }
  bool take_request();
  void on_save_started();
  void on_saved();

 private:
  std::vector<action> next_, in_flight_;
  bool is_enabled_ = false;
  bool is_requested_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/save_barrier.ipp>
#endif
