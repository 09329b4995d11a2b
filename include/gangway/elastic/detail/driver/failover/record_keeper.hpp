#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/failover/driver_parts.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>

namespace gangway::detail::control {

/// Keeps a successor able to take over at any moment: saves the record, one save at a time, and stops the generations
/// of a driver that may have been replaced.
class record_keeper {
 public:
  explicit record_keeper(const driver_parts& parts);

  void on_lease(bool is_held) { has_lease_ = is_held; }
  void on_saved(std::uint64_t serial);

  /// Call it before the roles reconcile.
  void enforce_lease();

  /// Call it at the end of a step. Asks for a save if one is due.
  void save_if_due();

  /// Whether the job's result may be reported: a successor would report the same, or the arbiter cannot be told.
  bool may_report_result() const {
    return has_given_up_ || saved_.has_result || (!has_lease_ && (saved_.has_ended || !job_.saves.is_enabled()));
  }

 private:
  /// What matters of a record once it is saved.
  struct summary {
    std::uint64_t lost_contacts = 0;
    bool has_ended = false;
    bool has_result = false;  ///< No worker is left either, so the cause of a failure is final.
    std::string encoded;
  };

  /// The longest that a change which nothing waits for stays out of the record.
  static constexpr duration interval = std::chrono::milliseconds{200};

  /// A successor counts cooldowns from the time of saving, so even an unchanged record is saved this often.
  static constexpr duration longest_interval = std::chrono::minutes{1};

  /// Returns false, and ends the job, if the arbiter would refuse a record of that size.
  bool check_size(std::size_t bytes);

  job_record make_record() const;
  void add_workers(job_record& record) const;
  std::string published_output() const;
  void stop_generations();

  driver_parts parts_;
  driver_state& job_;
  bool has_lease_ = true;
  bool has_given_up_ = false;
  bool has_stopped_gang_ = false;
  bool is_too_long_ = false;
  std::uint64_t serial_ = 0;
  summary saved_;
  std::optional<summary> in_flight_;
  clock::time_point checked_at_, started_at_;
  clock::time_point unblocked_at_;  ///< When nothing last waited for a save, or one succeeded.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/failover/record_keeper.ipp>
#endif
