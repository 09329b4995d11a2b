#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/elastic/detail/driver/runtime/driver_runtime.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_runtime::driver_runtime(job_options options, secret key, agent_starter launch, driver_setup setup)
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
}

GANGWAY_INLINE void driver_runtime::start(std::optional<any_discovery> discovery) {
  if (options_.on_start) options_.on_start({addresses().front(), front_.store_host(), front_.store_port(), key_});
  perform(event{"driver_started",
                {{"address", addresses().front()},
                 {"addresses", fmt::format("{}", fmt::join(addresses(), " "))},
                 {"pid", ::getpid()}}});
  if (discovery) scout_ = background_thread([this, policy = *std::move(discovery)] { scout(policy); });
  thread_ = background_thread([this] { run(); });
}

GANGWAY_INLINE void driver_runtime::tell(std::function<void(driver_machine&)> input) {
  asio::post(context_, [this, input = std::move(input)] { step(input); });
}

GANGWAY_INLINE void driver_runtime::stop(wire_error why) {
  tell([why = std::move(why)](driver_machine& machine) { machine.stop(why); });
}

GANGWAY_INLINE job_status driver_runtime::status() const {
  const std::lock_guard lock{mutex_};
  job_status seen = machine_.status();
  seen.recent_events.assign(recent_.begin(), recent_.end());
  return seen;
}

GANGWAY_INLINE driver_setup driver_runtime::completed(driver_setup setup) const {
  const auto random = random_bytes<8>();
  setup.job = to_hex(random);
  setup.seed = std::bit_cast<std::uint64_t>(random);
  setup.for_joining_hosts.addresses = addresses();
  setup.loopback = front_.store_host();
  return setup;
}

GANGWAY_INLINE std::function<void(std::error_code)> driver_runtime::stall_reporter() {
  return [this](std::error_code why) {
    tell([cause = explained(why)](driver_machine& machine) { machine.stalled(cause); });
  };
}

GANGWAY_INLINE void driver_runtime::run() {
  step([](driver_machine& /*machine*/) {});
  context_.run();
  agents_.wait();
  if (scout_.joinable()) scout_.join();
  spectator_.conclude(*outcome_);
  courier_.finish();
  if (!outcome_->failure) outcome_->failure = sink_failure_;
  promise_.set_value(*std::move(outcome_));
}

GANGWAY_INLINE void driver_runtime::scout(const any_discovery& policy) {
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

GANGWAY_INLINE void driver_runtime::overhear(connection_id link, const std::vector<message>& messages) {
  spectator_.overhear(link, messages, [this, link] { acknowledge(link, {}); });
}

GANGWAY_INLINE void driver_runtime::acknowledge(connection_id link, output_taken taken) {
  asio::post(context_, [this, link, taken] { board_.send(link, taken); });
}

GANGWAY_INLINE void driver_runtime::hear(connection_id link, const std::vector<message>& messages) {
  overhear(link, messages);
  if (std::holds_alternative<status_request>(messages.front())) {
    board_.send(link, status_reply{status()});
    return board_.close_connection(link);
  }
  step([&](driver_machine& machine) {
    for (const message& each : messages) machine.receive(link, each);
  });
}

GANGWAY_INLINE void driver_runtime::step(const std::function<void(driver_machine&)>& input) {
  if (outcome_) return;
  std::unique_lock lock{mutex_};
  machine_.advance(pacer_.now());
  input(machine_);
  std::vector<effect> effects = machine_.take_effects();
  pacer_.wake_by(machine_.next_tick());
  lock.unlock();
  for (effect& each : effects) std::visit([this](auto& order) { this->perform(std::move(order)); }, each);
}

GANGWAY_INLINE void driver_runtime::perform(send order) {
  if (auto* terms = std::get_if<session_config>(&order.what)) {
    terms->store_port = front_.store_port();
    terms->trace = spectator_.terms();
  }
  board_.send(order.link, std::move(order.what));
}

GANGWAY_INLINE void driver_runtime::perform(const start_agent& order) {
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

GANGWAY_INLINE void driver_runtime::perform(deliver_output order) {
  courier_.add([this, order = std::move(order)] {
    deliver(options_.on_output, order.output);
    acknowledge(order.link, {order.output.lines.size()});
  });
}

GANGWAY_INLINE void driver_runtime::perform(event what) {
  if (outcome_) return;
  what.time = std::chrono::system_clock::now();
  spectator_.note(what);
  if (options_.on_event) courier_.add([this, what] { deliver(options_.on_event, what); });
  const std::lock_guard lock{mutex_};
  if (recent_.size() == events_remembered) recent_.pop_front();
  recent_.push_back(std::move(what));
}

GANGWAY_INLINE void driver_runtime::perform(job_result result) {
  outcome_ = std::move(result);
  ending_.request_stop();
  pacer_.stop();
  board_.shut();
  agents_.stop_all();
}

}  // namespace gangway::detail::control
