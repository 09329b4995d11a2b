#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// The records of all workers, oldest first. It keeps each role's per-stage counters in step with them.
class worker_table {
 public:
  explicit worker_table(std::vector<role_counters>& roles) : roles_{roles} {}

  /// Adds a queued worker with a new ID.
  worker_record& add(std::size_t role, std::string host, std::optional<int> slot, int rank, clock::time_point now);

  /// The same with the ID that an earlier driver gave it.
  worker_record& adopt(worker_id id, std::size_t role, std::string host, std::optional<int> slot, int rank,
                       clock::time_point now);

  worker_id last_id() const { return last_id_; }
  void skip_ids_to(worker_id last) { last_id_ = last; }

  worker_record* find(worker_id id);

  void set_stage(worker_record& worker, worker_stage next);

  /// Notes that no more messages from or about a worker are expected. Its record stays until `take_gone`.
  void mark_gone(worker_record& worker);

  bool has_gone() const { return !gone_.empty(); }

  /// Removes and returns the records that are marked gone. No other call invalidates a reference to a record.
  std::vector<worker_record> take_gone();

  bool empty() const { return records_.empty(); }

  // The elements are pairs of an ID and a record.
  auto begin() { return records_.begin(); }
  auto end() { return records_.end(); }
  auto begin() const { return records_.begin(); }
  auto end() const { return records_.end(); }

 private:
  std::vector<role_counters>& roles_;
  std::map<worker_id, worker_record> records_;
  std::vector<worker_id> gone_;
  worker_id last_id_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/worker_table.ipp>
#endif
