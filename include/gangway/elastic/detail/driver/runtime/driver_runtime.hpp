#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/driver/runtime/listeners.hpp>
#include <gangway/elastic/detail/driver/runtime/recent_events.hpp>
#include <gangway/elastic/detail/io/callback_thread.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/job_observer.hpp>

namespace gangway::detail::control {

/// Connects a `driver_machine` to sockets, the clock, the store, discovery and the launcher. The machine runs on one
/// I/O thread. Discovery and the user's callbacks may block, so each has a thread of its own.
class driver_runtime {
 public:
  /// Starts listening. `launch` may be empty if the driver starts no workers.
  driver_runtime(job_options options, secret key, agent_starter launch, driver_setup setup);
  driver_runtime(const driver_runtime&) = delete;
  driver_runtime& operator=(const driver_runtime&) = delete;

  /// Starts the threads. If it returns, `join` must be called before destruction.
  void start(std::optional<any_discovery> discovery);

  /// Waits for the job to end.
  void join() { io_thread_.join(); }

  const std::vector<std::string>& addresses() const { return listeners_.addresses(); }
  const secret& key() const { return key_; }
  const std::shared_future<job_result>& result() const { return result_; }

  store_server& store() { return listeners_.store(); }

  // These are thread-safe.

  /// Runs `input` on the I/O thread, as one step of the machine.
  void post_input(std::function<void(driver_machine&)> input);
  void stop(wire_error why);
  job_status status() const;

  /// Returns once the workers have stopped.
  void suspend();

  /// Gives the job up to a successor: closes every connection, with no message. The result is then a failure.
  void abandon();

 private:
  /// The most memory that workers' events may take while they wait for a slow callback or trace file.
  static constexpr std::size_t max_event_backlog = std::size_t{16} << 20;

  driver_setup completed(driver_setup setup) const;

  std::function<void(std::error_code)> accept_error_handler();

  void post(std::function<void()> task);

  void run();

  void poll_discovery(const any_discovery& policy);

  void on_messages(connection_id connection, const std::vector<message>& messages);

  void record_traces(connection_id connection, const std::vector<message>& messages);

  void acknowledge(connection_id connection, output_ack taken);

  void step(const std::function<void(driver_machine&)>& input);

  void perform(send_message next);
  void perform(close_connection next);
  void perform(const start_agent& next);
  void perform(stop_agent next) { agents_.stop(next); }
  void perform(deliver_output next);
  void perform(event what);
  void perform(forward_event next);
  void perform(save_record next) { save_(std::move(next)); }
  void perform(job_result result);

  /// Passes an event to the trace, `on_event` and the status.
  void publish(event what, bool is_from_worker);

  void report_dropped_events();

  /// Runs a callback or a trace write, on the callback thread. An exception from it ends the job.
  void run_guarded(const std::function<void()>& task);

  job_options options_;
  secret key_;
  std::string own_host_;
  std::uint64_t epoch_;
  std::function<void(save_record)> save_;
  job_observer observer_;
  asio::io_context context_{1};
  control_server server_;
  listeners listeners_;
  tick_timer timer_;

  mutable std::mutex mutex_;  ///< Guards the next two members, which `status` reads from any thread.
  driver_machine machine_;
  recent_events recent_;

  agent_pool agents_;
  std::atomic<std::size_t> event_backlog_ = 0;
  std::int64_t events_dropped_ = 0;  ///< Since the last report.
  std::optional<job_result> outcome_;
  std::optional<error> callback_failure_;
  std::promise<job_result> promise_;
  std::shared_future<job_result> result_ = promise_.get_future();
  std::stop_source stop_discovery_;
  callback_thread callbacks_;
  std::thread discovery_thread_, io_thread_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/driver_runtime.ipp>
#endif
