#pragma once

#include <bit>
#include <utility>
#include <variant>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/elastic/detail/driver/runtime/driver_runtime.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

/// Roughly the bytes that an event occupies.
inline std::size_t memory_used_by(const event& what) {
  std::size_t bytes = sizeof(what) + what.name.size();
  for (const auto& field : what.fields) {
    bytes += sizeof(field) + field.first.size();
    if (const auto* text = std::get_if<std::string>(&field.second)) bytes += text->size();
    if (const auto* numbers = std::get_if<std::vector<std::int64_t>>(&field.second)) {
      bytes += numbers->size() * sizeof(std::int64_t);
    }
  }
  return bytes;
}

GANGWAY_INLINE driver_runtime::driver_runtime(job_options options, secret key, agent_starter launch, driver_setup setup)
    : options_{std::move(options)},
      key_{std::move(key)},
      own_host_{setup.own_host},
      epoch_{setup.term.epoch},
      save_{setup.save},
      observer_{options_.trace_file,
                [this](job_observer::task write) {
                  callbacks_.add([this, write = std::move(write)] { run_guarded(write); });
                }},
      server_{context_, key_, options_.start_timeout, accept_error_handler()},
      listeners_{server_, key_, options_, accept_error_handler()},
      timer_{context_, [this] { step(nullptr); }},
      machine_{options_, completed(std::move(setup)), clock::now()},
      agents_{context_, std::move(launch), [this](agent_id agent, const std::string& how) {
                step([&](driver_machine& machine) { machine.on_agent_failed(agent, how); });
              }} {
  server_.on_messages = std::bind_front(&driver_runtime::on_messages, this);
  server_.on_messages_after_close = std::bind_front(&driver_runtime::record_traces, this);
  server_.on_closed = [this](connection_id connection) {
    observer_.on_closed(connection);
    post_input([connection](driver_machine& machine) { machine.on_closed(connection); });
  };
}

GANGWAY_INLINE void driver_runtime::start(std::optional<any_discovery> discovery) {
  if (options_.on_start) {
    options_.on_start(
        {addresses().front(), listeners_.store_host(), listeners_.store_port(), key_, epoch_ > 0, epoch_ > 1});
  }
  event started{"driver_started",
                {{"address", addresses().front()},
                 {"addresses", fmt::format("{}", fmt::join(addresses(), " "))},
                 {"pid", ::getpid()}}};
  if (epoch_ > 0) started.fields.emplace_back("epoch", static_cast<std::int64_t>(epoch_));
  perform(std::move(started));
  if (epoch_ > 1) perform(event{"driver_changed", {{"pid", ::getpid()}, {"host", own_host_}}});
  if (discovery) {
    discovery_thread_ = background_thread([this, policy = *std::move(discovery)] { poll_discovery(policy); });
  }
  try {
    io_thread_ = background_thread([this] { run(); });
  } catch (...) {
    stop_discovery_.request_stop();
    if (discovery_thread_.joinable()) discovery_thread_.join();
    throw;
  }
}

GANGWAY_INLINE void driver_runtime::post_input(std::function<void(driver_machine&)> input) {
  post([this, input = std::move(input)] { step(input); });
}

GANGWAY_INLINE void driver_runtime::stop(wire_error why) {
  post_input([why = std::move(why)](driver_machine& machine) { machine.stop(why); });
}

GANGWAY_INLINE void driver_runtime::suspend() {
  constexpr duration limit = std::chrono::seconds{6};  // The job may end instead.
  const auto stopped = std::make_shared<event_fd>();
  post_input([stopped](driver_machine& machine) { machine.suspend([stopped] { stopped->notify(); }); });
  const std::shared_future<job_result> outcome = result_;
  if (outcome.wait_for(duration::zero()) != std::future_status::ready) wait_for_any({stopped->get()}, limit);
}

GANGWAY_INLINE void driver_runtime::abandon() {
  post([this] {
    if (!outcome_) perform(job_result{.failure = error{errc::revoked, "another driver has taken over"}});
  });
}

GANGWAY_INLINE job_status driver_runtime::status() const {
  const std::lock_guard lock{mutex_};
  job_status snapshot = machine_.status();
  snapshot.recent_events = recent_.list();
  return snapshot;
}

GANGWAY_INLINE driver_setup driver_runtime::completed(driver_setup setup) const {
  const auto random = random_bytes<8>();
  setup.job = epoch_ == 0 ? to_hex(random) : setup.term.run;
  setup.seed = std::bit_cast<std::uint64_t>(random);
  setup.for_joining_hosts.addresses = addresses();
  setup.loopback = listeners_.store_host();
  return setup;
}

GANGWAY_INLINE std::function<void(std::error_code)> driver_runtime::accept_error_handler() {
  return [this](std::error_code why) {
    post_input([cause = describe_error(why)](driver_machine& machine) { machine.on_accept_failed(cause); });
  };
}

GANGWAY_INLINE void driver_runtime::post(std::function<void()> task) { asio::post(context_, std::move(task)); }

GANGWAY_INLINE void driver_runtime::run() {
  step(nullptr);
  context_.run();
  agents_.wait();
  if (discovery_thread_.joinable()) discovery_thread_.join();
  observer_.finish(*outcome_);
  callbacks_.finish();
  if (!outcome_->failure) outcome_->failure = callback_failure_;
  promise_.set_value(*std::move(outcome_));
}

GANGWAY_INLINE void driver_runtime::poll_discovery(const any_discovery& policy) {
  try {
    if (!own_host_.empty() && epoch_ == 0) policy.as_rendezvous()->announce(addresses(), options_.start_timeout);
  } catch (const std::exception& thrown) {
    return stop({errc::system, thrown.what()});
  }
  host_poller poller{policy};
  const std::stop_token cancel = stop_discovery_.get_token();
  for (std::string last_failure; !cancel.stop_requested();) {
    try {
      const host_list& hosts = poller.poll(options_.start_timeout, cancel);
      post_input([hosts](driver_machine& machine) { machine.on_discovery(hosts); });
    } catch (const error& thrown) {
      return stop(wire_error::of(thrown));
    }
    const std::string failure = poller.failure() ? poller.failure()->what() : "";
    if (failure != std::exchange(last_failure, failure) && !failure.empty() && !cancel.stop_requested()) {
      post([this, failure] { perform(event{"discovery_failed", {{"cause", failure}}}); });
    }
    sleep_until(options_.discovery_interval, cancel);
  }
}

GANGWAY_INLINE void driver_runtime::on_messages(connection_id connection, const std::vector<message>& messages) {
  record_traces(connection, messages);
  if (std::holds_alternative<status_request>(messages.front())) {
    server_.send(connection, status_reply{status()});
    return server_.close_connection(connection);
  }
  step([&](driver_machine& machine) {
    for (const message& each : messages) machine.on_message(connection, each);
  });
}

GANGWAY_INLINE void driver_runtime::record_traces(connection_id connection, const std::vector<message>& messages) {
  for (const message& each : messages) {
    if (const auto* report = std::get_if<trace_report>(&each)) {
      observer_.on_report(connection, *report, [this, connection] { acknowledge(connection, {}); });
    }
  }
}

GANGWAY_INLINE void driver_runtime::acknowledge(connection_id connection, output_ack taken) {
  post([this, connection, taken] { server_.send(connection, taken); });
}

GANGWAY_INLINE void driver_runtime::step(const std::function<void(driver_machine&)>& input) {
  if (outcome_) return;
  std::unique_lock lock{mutex_};
  const auto now = timer_.now();
  machine_.set_time(now, clock::now() - now);
  if (input) input(machine_);
  std::vector<effect> effects = machine_.take_effects();
  timer_.wake_by(machine_.next_tick());
  lock.unlock();
  for (effect& each : effects) std::visit([this](auto& next) { this->perform(std::move(next)); }, each);
}

GANGWAY_INLINE void driver_runtime::perform(send_message next) {
  if (auto* config = std::get_if<session_config>(&next.what)) {
    config->store_port = listeners_.store_port();
    config->store_writer = std::to_string(next.connection);
    config->trace = observer_.config_for_workers();
  }
  server_.send(next.connection, next.what);
}

GANGWAY_INLINE void driver_runtime::perform(close_connection next) {
  if (next.is_eviction) listeners_.store().refuse_writes(std::to_string(next.connection));
  server_.close_connection(next.connection);
}

GANGWAY_INLINE void driver_runtime::perform(const start_agent& next) {
  const agent_id agent = next.agent;
  try {
    const bool is_local = next.host == own_host_ || is_this_machine(next.host);
    agents_.start({next.host, agent, is_local ? addresses() : listeners_.addresses_for_other_machines(), key_,
                   next.configured, is_local});
  } catch (const std::exception& thrown) {
    const auto* ours = dynamic_cast<const error*>(&thrown);
    const error why = ours != nullptr ? *ours : error{errc::system, thrown.what()};
    post_input([agent, why](driver_machine& machine) { machine.on_launch_failed(agent, why); });
  }
}

GANGWAY_INLINE void driver_runtime::perform(deliver_output next) {
  callbacks_.add([this, next = std::move(next)] {
    if (options_.on_output) run_guarded([&] { options_.on_output(next.output); });
    acknowledge(next.connection, {next.output.lines.size()});
  });
}

GANGWAY_INLINE void driver_runtime::perform(event what) {
  if (outcome_) return;
  report_dropped_events();
  publish(std::move(what), false);
}

GANGWAY_INLINE void driver_runtime::perform(forward_event next) {
  const std::size_t bytes = memory_used_by(next.what);
  if (event_backlog_ + bytes > max_event_backlog) {
    ++events_dropped_;
    return;
  }
  report_dropped_events();
  event_backlog_ += bytes;
  publish(std::move(next.what), true);
  callbacks_.add([this, bytes] { event_backlog_ -= bytes; });
}

GANGWAY_INLINE void driver_runtime::perform(job_result result) {
  outcome_ = std::move(result);
  stop_discovery_.request_stop();
  timer_.stop();
  server_.shut_down();
  agents_.stop_all();
}

GANGWAY_INLINE void driver_runtime::publish(event what, bool is_from_worker) {
  what.time = std::chrono::system_clock::now();
  observer_.on_event(what, is_from_worker);
  if (options_.on_event) callbacks_.add([this, what] { run_guarded([&] { options_.on_event(what); }); });
  const std::lock_guard lock{mutex_};
  recent_.add(std::move(what), is_from_worker);
}

GANGWAY_INLINE void driver_runtime::report_dropped_events() {
  if (events_dropped_ == 0) return;
  // Under overload this report is as frequent as the workers' events, so the status limits it along with them.
  publish(event{"events_dropped", {{"count", std::exchange(events_dropped_, 0)}}}, true);
}

GANGWAY_INLINE void driver_runtime::run_guarded(const std::function<void()>& task) {
  try {
    task();
  } catch (const std::exception& thrown) {
    if (!callback_failure_) callback_failure_.emplace(errc::system, thrown.what());
    stop(wire_error::of(*callback_failure_));
  }
}

}  // namespace gangway::detail::control
