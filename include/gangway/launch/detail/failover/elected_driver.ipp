#pragma once

#include <algorithm>
#include <csignal>
#include <future>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/elastic/detail/driver/runtime/driver_runtime.hpp>
#include <gangway/launch/detail/failover/elected_driver.hpp>

namespace gangway::detail::control {

// What the workers have published is kept in the store, in parts. An empty part ends it.

inline std::string output_part_key(std::size_t part) { return fmt::format("gangway-output/{}", part); }

inline std::vector<std::pair<std::string, std::string>> output_in_parts(std::string_view output) {
  std::vector<std::pair<std::string, std::string>> parts;
  do {
    parts.emplace_back(output_part_key(parts.size()), output.substr(0, max_store_value_bytes));
    output.remove_prefix(parts.back().second.size());
  } while (!parts.back().second.empty());
  return parts;
}

inline std::string saved_output_in(const store_table& table) {
  std::string output;
  for (std::size_t part = 0;; ++part) {
    const std::string text = table.find(output_part_key(part)).value_or("");
    if (text.empty()) return output;
    output += text;
  }
}

GANGWAY_INLINE elected_driver::elected_driver(const job_options& options, const worker_source& source,
                                              const joining_host& host, const run_record& record, election& chosen_by,
                                              store_mirror& mirror)
    : source_{source},
      host_{host},
      election_{chosen_by},
      mirror_{mirror},
      epoch_{record.epoch},
      longest_stall_{std::max(options.heartbeat_timeout / 4 * 3, 4 * tick_interval)} {
  const auto inherited = std::make_shared<store_copy>(mirror_.take());
  if (epoch_ == 1) *inherited = {};
  runtime_ = std::make_unique<driver_runtime>(options, host.key(), nullptr, setup_for(record, inherited->table));
  const auto save_floor = [this](store_version floor) {
    if (check_for_stall()) return;
    election_.update(
        epoch_, [&](run_record& next) { next.store_floor = floor; },
        [this, floor] {
          runtime_->store().post([floor](store_request_handler& store) { store.on_floor_saved(floor); });
        });
  };
  runtime_->store().post([inherited, settings = replication_options{epoch_, options.heartbeat_timeout, save_floor}](
                             store_request_handler& store) { store.start_mirroring(std::move(*inherited), settings); });
  ticker_ = background_thread([this, stop = stop_ticking_.get_token()] {
    while (sleep_until(tick_interval, stop), !stop.stop_requested()) {
      check_for_stall();
      ticked_at_ = clock::now();
      runtime_->store().post([](store_request_handler& store) { store.tick(); });
    }
  });
}

GANGWAY_INLINE elected_driver::~elected_driver() {
  stop_ticking_.request_stop();
  ticker_.join();
  // The store goes first. If it outlived its mirrors, a write would leave no host able to take over.
  std::promise<store_copy> copy;
  runtime_->store().post([&](store_request_handler& store) { copy.set_value(store.take_copy()); });
  mirror_.put(copy.get_future().get());
  if (has_started_) {
    runtime_->abandon();
    runtime_->join();
  }
  election_.forget_callbacks();
}

GANGWAY_INLINE void elected_driver::start() {
  runtime_->start(source_.discovery);
  has_started_ = true;
  election_.update(epoch_, [this](run_record& next) { next.addresses = runtime_->addresses(); });
}

GANGWAY_INLINE std::optional<job_result> elected_driver::result(deadline until) const {
  if (runtime_->result().wait_until(until.when()) != std::future_status::ready) return std::nullopt;
  return runtime_->result().get();
}

GANGWAY_INLINE std::optional<job_result> elected_driver::result_if_ended() {
  if (!has_started_) return std::nullopt;
  // The machine takes no input once the job has ended.
  const auto goes_on = std::make_shared<event_fd>();
  runtime_->post_input([goes_on](driver_machine& /*machine*/) { goes_on->notify(); });
  for (;;) {
    if (auto ended = result(duration::zero())) return ended;
    if (wait_for_any({goes_on->get()}, tick_interval)) return std::nullopt;
  }
}

GANGWAY_INLINE void elected_driver::on_lease(bool is_held) {
  runtime_->post_input([is_held](driver_machine& machine) { machine.on_lease(is_held); });
}

GANGWAY_INLINE void elected_driver::on_signal(int number) {
  if (number != SIGTSTP)
    return runtime_->post_input([number](driver_machine& machine) { machine.signal_workers(number); });
  runtime_->suspend();
  signal_watch::stop_until_continued();
  runtime_->post_input([](driver_machine& machine) { machine.resume(); });
}

GANGWAY_INLINE driver_setup elected_driver::setup_for(const run_record& record, const store_table& inherited) {
  driver_setup setup{.any_program = source_.any_program,
                     .own_host = source_.entered_as,
                     .for_joining_hosts = {.workers = portable_command::of(source_.program_for_joining_hosts)},
                     .node = source_.node,
                     .machine = source_.node ? own_host_name() : "",
                     .term = election_.term_for(record),
                     .save = [this](save_record order) { save(std::move(order)); }};
  if (record.state) setup.term.inherited = saved_record{*record.state, saved_output_in(inherited), record.is_final};
  return setup;
}

GANGWAY_INLINE bool elected_driver::check_for_stall() {
  const clock::time_point last = ticked_at_;
  const bool was_frozen = clock::now() - last >= longest_stall_ && !host_.was_suspended_since(last);
  if (was_frozen && has_started_ && !has_stalled_.exchange(true)) {
    election_.update(epoch_, [](run_record& next) {
      ++next.epoch;
      next.addresses.clear();
    });
  }
  return has_stalled_;
}

GANGWAY_INLINE void elected_driver::save(save_record order) {
  if (check_for_stall()) return;
  auto write_record = [this, serial = order.serial, state = std::move(order.record.state),
                       is_final = order.record.is_final] {
    const auto change = [&](run_record& next) {
      next.state = state;
      next.is_final = is_final;
    };
    election_.update(epoch_, change, [this, serial] {
      runtime_->post_input([serial](driver_machine& machine) { machine.on_record_saved(serial); });
    });
  };
  if (order.record.output == saved_output_) return write_record();
  saved_output_ = std::move(order.record.output);
  runtime_->store().post([parts = output_in_parts(saved_output_), write_record](store_request_handler& store) {
    store.set_durably(parts, write_record);
  });
}

}  // namespace gangway::detail::control
