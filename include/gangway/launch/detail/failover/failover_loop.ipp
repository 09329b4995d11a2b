#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/elastic/detail/worker/exit_hook.hpp>
#include <gangway/launch/detail/failover/failover_loop.hpp>
#include <gangway/launch/detail/foreground/job_registry.hpp>

namespace gangway::detail::control {

/// If the arbiter takes longer to hear that a driver has stopped, the lease runs out instead.
inline constexpr duration resign_timeout = std::chrono::seconds{5};

inline void end_run(election& elected, const std::optional<error>& failure) {
  const auto mark = [&](run_record& record) {
    record.has_ended = true;
    record.state.reset();
    if (failure) record.failure = wire_error::of(*failure);
  };
  elected.resign(mark, resign_timeout);
}

/// Keeps the lease while the program prints or writes the job's result. The run ends when this is destroyed, or the
/// program exits.
class result_lease {
 public:
  result_lease(std::shared_ptr<election> elected, std::optional<error> failure)
      : election_{std::move(elected)}, failure_{std::move(failure)} {}
  result_lease(const result_lease&) = delete;
  result_lease& operator=(const result_lease&) = delete;

  ~result_lease() {
    if (!failure_ && std::uncaught_exceptions() > exceptions_) {
      failure_.emplace(errc::job_failed, "the job has finished, but the driver's host failed to deliver its result");
    }
    end_run(*election_, failure_);
  }

 private:
  std::shared_ptr<election> election_;
  std::optional<error> failure_;
  int exceptions_ = std::uncaught_exceptions();
  exit_hook at_exit_{[this] { end_run(*election_, failure_); }};
};

inline job_result result_elsewhere(const std::optional<wire_error>& failure) {
  return {.failure = failure ? std::optional{failure->to_error()} : std::nullopt, .was_driver = false};
}

GANGWAY_INLINE failover_loop::failover_loop(std::shared_ptr<arbiter> service, joining_host& host,
                                            const job_options& options, const worker_source& source)
    : host_{host}, options_{options}, source_{source}, mirror_{host.key()} {
  const auto on_lease = [this](bool is_held) {
    const std::lock_guard lock{mutex_};
    if (std::exchange(has_lease_, is_held) != is_held && driver_) driver_->on_lease(is_held);
  };
  const auto may_be_given_up = [this](clock::time_point since) {
    return clock::now() - since > options_.heartbeat_timeout / 2 && !host_.was_suspended_since(since);
  };
  election_ = std::make_shared<election>(
      std::move(service), host.key(),
      election::host_queries{[this] { return mirror_.version(); }, [this] { return host_.is_suspended(); }, on_lease,
                             may_be_given_up});
}

GANGWAY_INLINE failover_loop::~failover_loop() {
  election_->detach();
  stop_driver();
  stop_agents();
}

GANGWAY_INLINE job_result failover_loop::serve() {
  try {
    for (;;) {
      if (auto result = step()) return *std::move(result);
    }
  } catch (const error& thrown) {
    if (auto ended = driver_ ? driver_->result_if_ended() : std::nullopt) {
      if (auto delivered = deliver(*std::move(ended))) return *std::move(delivered);
    }
    stop_driver();
    election_->resign({}, resign_timeout);
    return {.failure = host_.explained(thrown), .was_driver = false};
  }
}

GANGWAY_INLINE std::optional<job_result> failover_loop::step() {
  const election::status now = election_->current();
  if (driver_ && !(now.is_elected && now.record->epoch == driver_->epoch())) stop_driver();
  if (now.record && now.record->has_ended) {
    return result_elsewhere(goodbye_ && goodbye_->failure ? goodbye_->failure : now.record->failure);
  }
  if (now.failure && goodbye_) return result_elsewhere(goodbye_->failure);
  if (now.failure) throw error{*now.failure};
  if (now.is_elected && !driver_) {
    start_driver(*now.record);
    return std::nullopt;
  }
  if (auto result = driver_ ? driver_->result(duration::zero()) : std::nullopt) return deliver(*std::move(result));

  // A driver can end the job without saving that. Its successor then has work for this host again.
  if (goodbye_ && admitted_ && now.record->epoch > admitted_->epoch && !now.record->is_final) goodbye_.reset();
  std::string cause = now.outage.empty() ? "no driver has been elected" : now.outage;
  if (goodbye_) {
    cause = "the job has finished, but its driver has not yet delivered the result";
    // Its last callbacks are running.
    if (driver_ && driver_->result(std::chrono::milliseconds{100})) return std::nullopt;
  } else if (now.record && !now.record->addresses.empty()) {
    cause = join(*now.record, now.changed);
    if (cause.empty()) return std::nullopt;
  }
  host_.check_wait(options_.elastic_timeout, cause);
  host_.pause_before_retry(now.changed, agents_.empty() && !goodbye_ ? duration::zero() : options_.grace_period);
  return std::nullopt;
}

GANGWAY_INLINE void failover_loop::start_driver(const run_record& record) {
  try {
    auto made = std::make_unique<elected_driver>(options_, source_, host_, record, *election_, mirror_);
    std::unique_lock lock{mutex_};
    driver_ = std::move(made);
    if (!has_lease_) driver_->on_lease(false);
    lock.unlock();
    // The first `on_start` may read the standard input.
    record.epoch == 1 ? host_.run_killable([this] { driver_->start(); }) : driver_->start();
    host_.forward_signals_to([&own = *driver_](int number) { own.on_signal(number); });
  } catch (const error& failure) {
    // Another host may do better as a successor. A first driver's failure is more likely in what all were given.
    stop_driver();
    if (record.epoch == 1) end_run(*election_, failure);
    throw;
  }
}

GANGWAY_INLINE void failover_loop::stop_driver() {
  host_.forward_signals_to({});
  std::unique_lock lock{mutex_};
  const std::unique_ptr<elected_driver> stopped = std::move(driver_);
  lock.unlock();  // Its destructor calls the election, whose thread may be waiting for this lock.
}

GANGWAY_INLINE std::optional<job_result> failover_loop::deliver(job_result result) {
  stop_agents();
  // This host may have been frozen since the job ended.
  const auto standing = election_->confirm(host_.is_leaving() ? resign_timeout : options_.elastic_timeout);
  stop_driver();
  if (standing == election::standing::replaced) return std::nullopt;
  // A success is in the record, so a successor can only deliver the same. A failure may be this host's alone, and the
  // program must not clean up after a job that goes on.
  if (standing == election::standing::unknown && result.failure) {
    return job_result{.failure = std::move(result.failure), .was_driver = false};
  }
  result.lease = std::make_shared<result_lease>(election_, result.failure);
  return result;
}

GANGWAY_INLINE std::string failover_loop::join(const run_record& record, const std::stop_token& superseded) {
  const bool is_same_driver = admitted_ && admitted_->epoch == record.epoch;
  // Once one address has worked, the others say nothing: they may lead to this very host.
  const auto addresses = is_same_driver ? std::vector{admitted_->address} : record.addresses;
  const route_search search{addresses, host_.key(), joining_host::connect_timeout, superseded};
  if (superseded.stop_requested()) return "";
  if (search.found().empty()) {
    const auto was_refused = [&](const std::string& address) { return search.was_refused_at(address); };
    if (!driver_ && std::ranges::all_of(addresses, was_refused)) election_->on_refused(record.epoch);
    return search.failure().what();
  }
  if (!is_same_driver) return attend(record, search.found(), superseded);
  const route_search all{record.addresses, host_.key(), joining_host::connect_timeout, superseded};
  return attend(record, all.found().empty() ? search.found() : all.found(), superseded);
}

GANGWAY_INLINE std::string failover_loop::attend(const run_record& record, const std::vector<route>& routes,
                                                 const std::stop_token& superseded) {
  const route& to_driver = routes.front();
  const auto on_admitted = [&](const session_config& config) {
    admitted_ = admission{config.epoch, to_driver.address()};
    election_->on_admitted(record.run);
    if (!driver_) mirror_.follow(to_driver.driver, config.store_port);
    locator_.publish({config.epoch, routes});
    listing_ = job_registry::add(to_driver.address(), host_.key());
  };
  const replaceable_driver replaceable{agents_, locator_.path(), on_admitted, superseded};
  const join_machine& ended = host_.run_session(to_driver, &replaceable);
  if (const auto& last = ended.final_message()) {
    stop_agents();
    if (last->failure && host_.is_leaving()) throw last->failure->to_error();
    goodbye_ = *last;
    return "";
  }
  if (!ended.end_cause()) return "";
  const wire_error& cause = *ended.end_cause();
  // A duplicate name is final only at first. After a network failure, the driver may still list this host.
  if (cause.code == errc::invalid_argument || (!admitted_ && cause.code == errc::mismatch)) throw cause.to_error();
  return ended.reply() && !host_.is_leaving() ? "" : cause.message;
}

GANGWAY_INLINE void failover_loop::stop_agents() {
  for (const auto& [id, handle] : agents_) handle->stop();
  agents_.clear();
}

}  // namespace gangway::detail::control
