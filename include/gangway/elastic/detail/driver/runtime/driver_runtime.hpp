#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/driver/runtime/listeners.hpp>
#include <gangway/elastic/detail/io/callback_thread.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/trace/job_observer.hpp>

namespace gangway::detail::control {

/// Gives a `driver_machine` its sockets, clock, store, discovery and launcher. The machine runs on one thread, and
/// whatever may block (discovery, the sinks) on others.
class driver_runtime {
 public:
  driver_runtime(job_options options, secret key, std::optional<any_discovery> discovery, agent_starter launch,
                 driver_setup setup)
      : options_{std::move(options)},
        key_{std::move(key)},
        own_host_{setup.own_host},
        board_{context_, key_, options_.start_timeout, stall_reporter()},
        front_{board_, key_, options_, stall_reporter()},
        machine_{options_, completed(std::move(setup)), clock::now()},
        agents_{context_, std::move(launch), [this](agent_id agent, const std::string& how) {
                  step([&](driver_machine& machine) { machine.agent_failed(agent, how); });
                }} {
    board_.on_messages = [this](connection_id link, const std::vector<message>& messages) { hear(link, messages); };
    board_.on_messages_after_close = std::bind_front(&driver_runtime::overhear, this);
    board_.on_closed = [this](connection_id link) {
      spectator_.closed(link);
      tell([link](driver_machine& machine) { machine.closed(link); });
    };
    if (options_.on_start) options_.on_start({addresses().front(), front_.store_host(), front_.store_port(), key_});
    perform(event{"driver_started",
                  {{"address", addresses().front()},
                   {"addresses", fmt::format("{}", fmt::join(addresses(), " "))},
                   {"pid", ::getpid()}}});
    if (discovery) scout_ = background_thread([this, policy = *std::move(discovery)] { scout(policy); });
    thread_ = background_thread([this] { run(); });
  }
  driver_runtime(const driver_runtime&) = delete;
  driver_runtime& operator=(const driver_runtime&) = delete;
  ~driver_runtime() {
    stop({errc::revoked, "the job was cancelled"});
    thread_.join();
  }

  const std::vector<std::string>& addresses() const { return front_.addresses(); }
  const secret& key() const { return key_; }
  const std::shared_future<job_result>& result() const { return result_; }

  /// Uses the machine from any thread.
  void tell(std::function<void(driver_machine&)> input) {
    asio::post(context_, [this, input = std::move(input)] { step(input); });
  }
  void stop(wire_error why) {
    tell([why = std::move(why)](driver_machine& machine) { machine.stop(why); });
  }

  job_status status() const {
    const std::lock_guard lock{mutex_};
    job_status seen = machine_.status();
    seen.recent_events.assign(recent_.begin(), recent_.end());
    return seen;
  }

 private:
  static constexpr std::size_t events_remembered = 20;

  driver_setup completed(driver_setup setup) const {
    const auto random = random_bytes<8>();
    setup.job = to_hex(random);
    setup.seed = std::bit_cast<std::uint64_t>(random);
    setup.for_joining_hosts.addresses = addresses();
    setup.loopback = front_.store_host();
    return setup;
  }

  std::function<void(std::error_code)> stall_reporter() {
    return [this](std::error_code why) {
      tell([cause = explained(why)](driver_machine& machine) { machine.stalled(cause); });
    };
  }

  void run() {
    step([](driver_machine& /*machine*/) {});
    context_.run();
    agents_.wait();
    if (scout_.joinable()) scout_.join();
    spectator_.conclude(*outcome_);
    courier_.finish();
    if (!outcome_->failure) outcome_->failure = sink_failure_;
    promise_.set_value(*std::move(outcome_));
  }

  void scout(const any_discovery& policy) {
    try {
      if (!own_host_.empty()) policy.as_rendezvous()->announce(addresses(), options_.start_timeout);
    } catch (const std::exception& thrown) {
      return stop({errc::system, thrown.what()});
    }
    host_poller poller{policy};
    const std::stop_token cancel = ending_.get_token();
    for (std::string last_failure; !cancel.stop_requested();) {
      try {
        const host_list& hosts = poller.poll(options_.start_timeout, cancel);
        tell([hosts](driver_machine& machine) { machine.discovered(hosts); });
      } catch (const error& thrown) {
        return stop(wire_error::of(thrown));
      }
      const std::string failure = poller.failure() ? poller.failure()->what() : "";
      if (failure != std::exchange(last_failure, failure) && !failure.empty() && !cancel.stop_requested()) {
        asio::post(context_, [this, failure] { perform(event{"discovery_failed", {{"cause", failure}}}); });
      }
      rest(options_.discovery_interval, cancel);
    }
  }

  void overhear(connection_id link, const std::vector<message>& messages) {
    spectator_.overhear(link, messages, [this, link] { acknowledge(link, {}); });
  }

  void acknowledge(connection_id link, output_taken taken) {
    asio::post(context_, [this, link, taken] { board_.send(link, taken); });
  }

  void hear(connection_id link, const std::vector<message>& messages) {
    overhear(link, messages);
    if (std::holds_alternative<status_request>(messages.front())) {
      board_.send(link, status_reply{status()});
      return board_.close_connection(link);
    }
    step([&](driver_machine& machine) {
      for (const message& each : messages) machine.receive(link, each);
    });
  }

  void step(const std::function<void(driver_machine&)>& input) {
    if (outcome_) return;
    std::unique_lock lock{mutex_};
    machine_.advance(pacer_.now());
    input(machine_);
    std::vector<effect> effects = machine_.take_effects();
    pacer_.wake_by(machine_.next_tick());
    lock.unlock();
    for (effect& each : effects) std::visit([this](auto& order) { this->perform(std::move(order)); }, each);
  }

  void perform(send order) {
    if (auto* terms = std::get_if<session_config>(&order.what)) {
      terms->store_port = front_.store_port();
      terms->trace = spectator_.terms();
    }
    board_.send(order.link, std::move(order.what));
  }
  void perform(close_connection order) { board_.close_connection(order.link); }

  void perform(const start_agent& order) {
    const agent_id agent = order.agent;
    try {
      const bool is_local = order.host == own_host_ || is_this_machine(order.host);
      agents_.start({order.host, agent, is_local ? addresses() : front_.addresses_for_other_machines(), key_,
                     order.configured, is_local});
    } catch (const std::exception& thrown) {
      const auto* ours = dynamic_cast<const error*>(&thrown);
      const error why = ours != nullptr ? *ours : error{errc::system, thrown.what()};
      tell([agent, why](driver_machine& machine) { machine.launch_failed(agent, why); });
    }
  }

  void perform(stop_agent order) { agents_.stop(order); }

  void perform(deliver_output order) {
    courier_.add([this, order = std::move(order)] {
      deliver(options_.on_output, order.output);
      acknowledge(order.link, {order.output.lines.size()});
    });
  }

  void perform(event what) {
    if (outcome_) return;
    what.time = std::chrono::system_clock::now();
    spectator_.note(what);
    if (options_.on_event) courier_.add([this, what] { deliver(options_.on_event, what); });
    const std::lock_guard lock{mutex_};
    if (recent_.size() == events_remembered) recent_.pop_front();
    recent_.push_back(std::move(what));
  }

  void perform(job_result result) {
    outcome_ = std::move(result);
    ending_.request_stop();
    pacer_.stop();
    board_.shut();
    agents_.stop_all();
  }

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
