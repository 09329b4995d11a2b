#pragma once

// Some of these headers are not used here. They are included because users' programs may rely on them.
#include <algorithm>
#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway {

/// One worker of an elastic job. It never forks, handles a signal, exits or prints, so any program can embed one.
/// Any thread may call `emit`, `leave`, `preempt`, `cancel` and `save_last_commit`. Call the rest from one thread at a
/// time.
class worker {
 public:
  using body = std::function<void(process_group&)>;

  /// Returns once the driver has admitted this worker.
  worker(any_transport transport, join_options options);
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;

  /// Leaves the job.
  ~worker();

  const std::string& role() const;
  const std::string& host() const;

  /// The devices that placement assigned to this worker, ordered by kind and index.
  const std::vector<worker_device>& devices() const;

  /// Runs `work` in this role's group, and again from the newest commit after each regrouping. Returns when every
  /// member of one generation has finished it. Call it once.
  ///
  /// Throws `errc::revoked` if this worker has left or is dismissed, and `errc::peer_lost` if it loses the driver. If
  /// `work` throws an error of its own, the worker reports it to the driver, leaves the job, and rethrows it.
  /// However it ends, it first saves the last commit, if the state has a checkpoint folder.
  void elastic(state_base& state, const body& work);

  /// The same, after `state.attach(shards)`.
  void elastic(state_base& state, sharded_base& shards, const body& work);

  /// The same for work that starts over each time. It has no commits, so only a failure changes its group.
  void elastic(const body& work);

  /// Inside `work`: who has come and gone since this worker last entered it. The first time, every member has come.
  roster_difference roster_changes() const;

  /// Adds to the job's result, from inside `work`. It counts only if this generation finishes, so the job gets its
  /// result exactly once whichever members fail. A member's calls append. The result has the members' texts in rank
  /// order, without those that equal an earlier one.
  void publish(std::string text);

  /// The same for a text that appears even if another member's is equal, such as one row for each rank.
  void publish_part(std::string text);

  /// Adds an event to the job's event stream, without waiting for the driver. It does nothing once this worker is out
  /// of the job. Throws `errc::invalid_argument` if the name is empty or is one of the driver's own events, if a field
  /// is repeated or is named `time` or `event`, or if the event is larger than 64 KiB.
  void emit(std::string name, std::vector<std::pair<std::string, event::value>> fields = {});

  /// A key-value store that all roles and generations share. Once this worker has been evicted, a write throws
  /// `errc::peer_lost` and changes nothing.
  store::tcp& store();

  /// Forms an extra group of fixed size, among any workers that pass the same name. Each name can be used once.
  process_group form_group(const std::string& name, int rank, int size);

  /// Says that the program does nothing that matters after `elastic` returns. The job then succeeds even if this worker
  /// is lost between finishing and exiting, alone or with the driver's host. Call it before `elastic`.
  void end_with_work();

  /// Leaves at the next commit, so that no work is lost. No replacement is started.
  void leave();

  /// Leaves at the next commit within the grace period. A replacement is started.
  void preempt();

  /// Leaves now. The other members roll back to the last commit.
  void cancel();

  /// Leaves now, and reports `thrown` to the driver as the reason.
  void fail(const std::exception_ptr& thrown);

  /// Writes the last commit to the state's checkpoint folder, if it has one, and returns once that is durable. It needs
  /// no other member. Call it before you let a signal end the process.
  void save_last_commit();

  /// Whether this worker is out of the job because it left or was told to, and not because of a failure.
  bool was_dismissed();

 private:
  class impl;

  std::unique_ptr<impl> impl_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/worker.ipp>
#endif
