#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/event.hpp>
#include <gangway/elastic/detail/worker/worker_session.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway {

/// One worker's part in an elastic job. It never forks, takes a signal, exits or prints, so any program can hold one.
/// `leave`, `preempt` and `cancel` are for any thread, and the rest for one at a time.
class worker {
 public:
  using body = std::function<void(process_group&)>;

  /// Returns once the driver has admitted it. Destroying it leaves the job.
  worker(any_transport transport, join_options options);

  const std::string& role() const { return terms_.role; }
  const std::string& host() const { return terms_.host; }

  /// What placement has given it, by kind and index.
  const std::vector<worker_device>& devices() const { return terms_.devices; }

  /// Runs `work` in this role's group, and again from the newest commit after each regrouping. Returns when every
  /// member of one generation has finished it. A worker calls this once.
  ///
  /// Throws `errc::revoked` if this worker has left or is dismissed, and `errc::peer_lost` if it loses the driver. An
  /// exception of `work`'s own is reported to the driver, takes this worker out of the job, and is thrown on.
  void elastic(state_base& state, const body& work) { run(&state, work); }

  /// The same for work that starts afresh each time. With no commit, only a loss changes its group.
  void elastic(const body& work) { run(nullptr, work); }

  /// Hands the driver the result, from inside `work`. It counts only if this generation finishes, and only the first
  /// from any member does, so the job has its result exactly once whoever dies when.
  void publish(std::string text);

  /// Adds an event to the job's event stream. Any thread may call it.
  void emit(std::string name, std::vector<std::pair<std::string, event::value>> fields = {});

  /// Keys and values that all roles and generations share.
  store::tcp& store() { return connected(user_store_); }

  /// A group of fixed size beside the role's own, among any workers that give the same name. Each name serves once.
  process_group form_group(const std::string& name, int rank, int size);

  /// Leaves at the next commit, so that no work is lost. Nobody is started in its place.
  void leave();

  /// The same within the grace period, and with a replacement.
  void preempt();

  /// Leaves now. The others go back to the last commit.
  void cancel();

  /// Leaves now, and gives the driver the reason.
  void fail(const std::exception_ptr& thrown);

  /// Whether this worker is out of the job because it left or was told to, and not through any failure.
  bool was_dismissed();

 private:
  using machine = detail::control::worker_machine;

  static bool is_setback(errc code);

  void run(state_base* state, const body& work);

  /// One generation. Gives the request for the next, or nothing if the work is over.
  std::optional<detail::control::ready> take_part(const detail::control::rank_assignment& roster, state_base* state,
                                                  const body& work);

  void join(const detail::control::rank_assignment& roster, state_base* state);

  process_group form(std::string name, const detail::control::rank_assignment& place);

  void enter_stage(std::string name) const;

  void drop_group(state_base* state);

  store::tcp& connected(std::optional<store::tcp>& handle);

  any_transport transport_;
  join_options options_;
  detail::control::worker_session session_;
  detail::control::session_config terms_;
  std::optional<store::tcp> own_store_, user_store_;
  std::string address_;  ///< To listen on, if the driver has chosen one.
  std::optional<process_group> group_;
  /// Those of the last group. Closing them would hold up the recovery, so that waits for the next commit.
  std::shared_ptr<const detail::session> broken_connections_;
  clock::time_point joined_at_;
  bool has_run_ = false;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/worker.ipp>
#endif
