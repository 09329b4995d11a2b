#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <tuple>

#include <asio/io_context.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/timeout_pause.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/state/worker_savers.hpp>
#include <gangway/elastic/detail/trace/trace_uploader.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/elastic/detail/worker/exit_hook.hpp>
#include <gangway/elastic/detail/worker/swallowed_errors.hpp>
#include <gangway/elastic/detail/worker/worker_machine.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/store/detail/driver_follower.hpp>

namespace gangway::detail::control {

/// Runs a worker's connection to the driver on a background thread, so that heartbeats continue while the program
/// computes, and a revocation can interrupt a program that is blocked in a collective.
class worker_session {
 public:
  /// Holds the machine's lock. On release, it has the background thread send the messages that were queued.
  class locked_machine {
   public:
    explicit locked_machine(worker_session& session) : session_{session}, lock_{session.client_.mutex} {}
    ~locked_machine() {
      if (session_.client_.machine.has_messages()) session_.client_.post_flush();
    }

    worker_machine* operator->() const { return &session_.client_.machine; }

   private:
    worker_session& session_;
    std::lock_guard<std::mutex> lock_;
  };

  explicit worker_session(const join_options& options);
  worker_session(const worker_session&) = delete;
  worker_session& operator=(const worker_session&) = delete;

  /// Waits for the driver to close the connection, so that it gets this worker's `goodbye` before its exit status.
  ~worker_session();

  /// Any thread may use the machine through this.
  locked_machine machine() { return locked_machine{*this}; }

  // These waits are bounded by the driver's deadlines, and if the driver fails by the heartbeat timeout, or by the
  // time for which the host's command looks for a successor.

  /// These two throw if this worker is out of the job first.
  session_config wait_for_config();
  rank_assignment wait_for_assignment();

  /// Returns true once every member has finished, and false if the group is revoked or this worker is out of the job.
  bool wait_for_release();

  /// Returns a token that cancels the forming of a group if the generation is revoked.
  std::stop_token begin_forming();

  /// Sets the group to revoke when the generation is revoked. Pass null before destroying the group.
  void set_group(process_group* group);

  /// They hold the states' last commits, which the background thread saves when the machine says so.
  worker_savers& savers() { return savers_; }

  /// Null unless the job is traced. Valid after `wait_for_config`.
  const std::shared_ptr<trace_buffer>& trace() const { return uploader_.recorded(); }

  void throw_if_ended();

  /// Empty between two drivers. Throws if this worker is out of the job. Any thread may call it.
  std::optional<driver_store_address> locate_store();

 private:
  /// Wakes the waiters, and revokes the group and saves its commit if the machine says so. Call it under the lock.
  void on_change();
  void interrupt();

  void close();

  asio::io_context context_{1};
  std::condition_variable changed_;
  using awaited_state = std::tuple<std::uint64_t, bool, bool, bool, bool>;
  awaited_state awaited_;
  std::stop_source forming_;
  process_group* group_ = nullptr;
  std::optional<timeout_pause> pause_;
  bool interrupted_ = false;
  swallowed_errors swallowed_;
  worker_savers savers_;
  const death_watch::holder* alive_ = nullptr;  ///< The background thread owns it, and alone uses it.
  trace_uploader uploader_;
  control_client<worker_machine> client_;
  std::thread thread_;
  bool is_external_;
  std::optional<exit_hook> goodbye_at_exit_;  ///< With no agent to tell it, the driver would take `exit` for a kill.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/worker_session.ipp>
#endif
