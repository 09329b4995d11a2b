#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/discovery/detail/arbiter.hpp>
#include <gangway/elastic/detail/driver/driver_term.hpp>
#include <gangway/launch/detail/failover/run_record.hpp>

namespace gangway::detail::control {

/// One host's part in choosing the drivers of one run. Its thread follows the arbiter, takes the lease when it is free,
/// and then renews it and writes the record. All calls are thread-safe.
///
/// A member of the run takes a free lease at once, and continues the run. Any other host gives the members time to do
/// so, and then begins a new run.
class election {
 public:
  struct status {
    std::optional<run_record> record;  ///< The latest of the run that this host follows.
    bool is_elected = false;
    std::optional<error> failure;  ///< Why this host can follow the run no longer.
    std::string outage;            ///< Why the arbiter's last call failed, if it did.
    std::stop_token changed;       ///< Is stopped when there is another driver, address or failure, or the run ends.
  };

  /// These run on the election's thread, and must not call it.
  struct host_queries {
    std::function<store_version()> store_copy;  ///< How recent this host's copy of the store is.
    std::function<bool()> is_suspended;         ///< Whether the driver has said that the job is.
    std::function<void(bool)> on_lease;         ///< Whether this host, while elected, has renewed its lease in time.
    /// Whether agents and workers may have given this host's driver up, if it has been cut off since then.
    std::function<bool(clock::time_point)> may_be_given_up;
  };

  election(std::shared_ptr<arbiter> service, const secret& key, host_queries host);
  election(const election&) = delete;
  election& operator=(const election&) = delete;
  ~election();

  status current() const;

  /// The term of this host's driver, but for what it inherits.
  driver_term term_for(const run_record& record) const;

  /// A driver of that run has admitted this host.
  void on_admitted(const std::string& run);

  /// Nothing listens at the address of that epoch's driver. Its process is gone, so its lease need not run out.
  void on_refused(std::uint64_t epoch);

  /// Changes the record if this host is the driver of that epoch. `on_saved` runs once the arbiter has the change, and
  /// never if another host has taken over. It must not call the election.
  void update(std::uint64_t epoch, const std::function<void(run_record&)>& change, std::function<void()> on_saved = {});

  enum class standing : std::uint8_t { elected, replaced, unknown };

  /// Writes the record again, to learn whether this host is still the driver.
  standing confirm(deadline until);

  /// Frees the lease, if this host has it, after a last `change` to the record. It then takes no further part.
  void resign(const std::function<void(run_record&)>& change, deadline until);

  /// No `on_saved` that has been given so far will run.
  void forget_callbacks();

  /// From now on, makes no `host_queries`.
  void detach();

 private:
  using lock = std::unique_lock<std::mutex>;

  static constexpr duration retry_interval = std::chrono::milliseconds{300};

  duration renewal_period() const { return arbiter_->lease() / 3; }
  duration lease_after_write() const { return arbiter_->lease() / 10 * 9; }
  duration request_timeout() const;

  /// A request ends with this host's lease at the latest, so that its driver hears of that in time.
  deadline request_deadline() const;

  void run();
  void step();
  void on_outage(const error& failure);

  /// Takes in a record, and returns it unless it is a stranger's or older than one seen before.
  std::optional<run_record> observe(const lease_state& seen);

  /// After an outage. Its driver's clients never return to an epoch, and what that driver has decided meanwhile is
  /// void.
  void begin_epoch_if_given_up(const run_record& stored);

  /// Returns when this host has resigned, or must read the record again.
  void hold(lease_state seen);

  /// Takes the lease if it is free and this host's turn, or else waits for a change.
  void follow(const lease_state& seen, const std::optional<run_record>& found);

  /// When this host may take the lease. Throws if it never may.
  clock::time_point claim_time(const lease_state& seen, const std::optional<run_record>& found);

  run_record claiming(const std::optional<run_record>& found) const;

  /// Returns whether the arbiter has the record as it is now by the deadline.
  bool await_saved(lock& held, deadline until);

  /// Call it under the lock.
  void publish(const run_record& record);
  void notify_change();

  const std::shared_ptr<arbiter> arbiter_;
  const record_cipher cipher_;
  const std::string identity_ = random_hex<8>();

  mutable std::mutex mutex_;
  std::condition_variable_any updated_;
  host_queries host_;
  status status_;
  std::stop_source changed_, wake_, stop_;
  bool is_member_ = false, has_resigned_ = false, is_done_ = false;
  std::uint64_t refused_epoch_ = 0, sequence_ = 0;
  std::optional<run_record> own_;  ///< While elected: the record as it should be.
  std::uint64_t changes_ = 0, saved_changes_ = 0;
  std::vector<std::function<void()>> on_saved_;
  clock::time_point others_return_by_;  ///< After the latest outage.

  // Only the thread uses these.
  std::optional<clock::time_point> free_since_, foreign_since_;
  clock::time_point lease_ends_, no_claim_before_, answered_at_;

  std::thread thread_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/failover/election.ipp>
#endif
