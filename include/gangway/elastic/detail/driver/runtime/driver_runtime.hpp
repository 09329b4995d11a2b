#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/driver/runtime/listeners.hpp>
#include <gangway/elastic/detail/io/callback_thread.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/job_observer.hpp>

namespace gangway::detail::control {

/// Gives a `driver_machine` its sockets, clock, store, discovery and launcher. The machine runs on one thread, and
/// whatever may block (discovery, the sinks) on others.
class driver_runtime {
 public:
  driver_runtime(job_options options, secret key, agent_starter launch, driver_setup setup);
  driver_runtime(const driver_runtime&) = delete;
  driver_runtime& operator=(const driver_runtime&) = delete;

  void start(std::optional<any_discovery> discovery);
  void join() { thread_.join(); }

  const std::vector<std::string>& addresses() const { return front_.addresses(); }
  const secret& key() const { return key_; }
  const std::shared_future<job_result>& result() const { return result_; }

  /// Uses the machine from any thread.
  void tell(std::function<void(driver_machine&)> input);
  void stop(wire_error why);

  job_status status() const;

 private:
  static constexpr std::size_t events_remembered = 20;

  driver_setup completed(driver_setup setup) const;

  std::function<void(std::error_code)> stall_reporter();

  void run();

  void scout(const any_discovery& policy);

  void overhear(connection_id link, const std::vector<message>& messages);

  void acknowledge(connection_id link, output_taken taken);

  void hear(connection_id link, const std::vector<message>& messages);

  void step(const std::function<void(driver_machine&)>& input);

  void perform(send order);
  void perform(close_connection order) { board_.close_connection(order.link); }

  void perform(const start_agent& order);

  void perform(stop_agent order) { agents_.stop(order); }

  void perform(deliver_output order);

  void perform(event what);

  void perform(job_result result);

  template <class Sink, class... Items>
  void deliver(const Sink& sink, const Items&... items) {
    try {
      if (sink) sink(items...);
    } catch (const std::exception& thrown) {
      if (!sink_failure_) sink_failure_.emplace(errc::system, thrown.what());
      stop(wire_error::of(*sink_failure_));
    }
  }

  job_options options_;
  secret key_;
  std::string own_host_;
  spectator spectator_{options_.trace_file, [this](spectator::errand errand) {
                         courier_.add([this, errand = std::move(errand)] { deliver(errand); });
                       }};
  asio::io_context context_{1};
  control_server board_;
  frontage front_;
  tick_timer pacer_{context_, [this] { step([](driver_machine& /*machine*/) {}); }};

  mutable std::mutex mutex_;  ///< For these two, which `status` reads.
  driver_machine machine_;
  std::deque<event> recent_;

  agent_pool agents_;
  std::optional<job_result> outcome_;
  std::optional<error> sink_failure_;
  std::promise<job_result> promise_;
  std::shared_future<job_result> result_ = promise_.get_future();
  std::stop_source ending_;
  callback_thread courier_;
  std::thread scout_, thread_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/driver_runtime.ipp>
#endif
