#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/launch/detail/failover/election.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE election::election(std::shared_ptr<arbiter> service, const secret& key, host_queries host)
    : arbiter_{std::move(service)}, cipher_{key, arbiter_->name()}, host_{std::move(host)} {
  status_.changed = changed_.get_token();
  thread_ = background_thread([this] { run(); });
}

GANGWAY_INLINE election::~election() {
  lock held{mutex_};
  stop_.request_stop();
  wake_.request_stop();
  held.unlock();
  thread_.join();
}

GANGWAY_INLINE election::status election::current() const {
  const lock held{mutex_};
  return status_;
}

GANGWAY_INLINE driver_term election::term_for(const run_record& record) const {
  const lock held{mutex_};
  return {.epoch = record.epoch,
          .run = record.run,
          .time_to_return = std::max<duration>(others_return_by_ - clock::now(), duration::zero()),
          .max_state_bytes = record_cipher::max_state_bytes(arbiter_->max_record_bytes())};
}

GANGWAY_INLINE void election::on_admitted(const std::string& run) {
  const lock held{mutex_};
  if (status_.record && status_.record->run == run) is_member_ = true;
}

GANGWAY_INLINE void election::on_refused(std::uint64_t epoch) {
  const lock held{mutex_};
  if (is_member_ && std::exchange(refused_epoch_, epoch) != epoch) wake_.request_stop();
}

GANGWAY_INLINE void election::update(std::uint64_t epoch, const std::function<void(run_record&)>& change,
                                     std::function<void()> on_saved) {
  const lock held{mutex_};
  if (!own_ || own_->epoch != epoch || has_resigned_) return;
  change(*own_);
  if (on_saved) on_saved_.push_back(std::move(on_saved));
  ++changes_;
  updated_.notify_all();
}

GANGWAY_INLINE election::standing election::confirm(deadline until) {
  lock held{mutex_};
  const bool is_saved = await_saved(held, until);
  return !own_ ? standing::replaced : is_saved ? standing::elected : standing::unknown;
}

GANGWAY_INLINE void election::resign(const std::function<void(run_record&)>& change, deadline until) {
  lock held{mutex_};
  if (std::exchange(has_resigned_, true) || !own_) return;
  own_->addresses.clear();
  if (change) change(*own_);
  await_saved(held, until);
}

GANGWAY_INLINE void election::detach() {
  const lock held{mutex_};
  host_ = {[] { return store_version{}; }, [] { return false; }, [](bool) {}, [](clock::time_point) { return false; }};
}

GANGWAY_INLINE void election::forget_callbacks() {
  const lock held{mutex_};
  for (auto& each : on_saved_) each = [] {};  // A write in progress has counted them.
}

GANGWAY_INLINE bool election::await_saved(lock& held, deadline until) {
  const std::uint64_t wanted = ++changes_;
  updated_.notify_all();
  updated_.wait_until(held, until.when(), [&] { return !own_ || saved_changes_ >= wanted; });
  return saved_changes_ >= wanted;
}

GANGWAY_INLINE duration election::request_timeout() const {
  return std::clamp<duration>(renewal_period(), std::chrono::seconds{2}, std::chrono::seconds{10});
}

GANGWAY_INLINE deadline election::request_deadline() const {
  const deadline usual{request_timeout()};
  return clock::now() < lease_ends_ ? std::min<deadline>(usual, lease_ends_) : usual;
}

GANGWAY_INLINE void election::run() {
  while (!stop_.stop_requested() && !is_done_) {
    try {
      step();
    } catch (const error& failure) {
      if (failure.code() != errc::revoked) on_outage(failure);
    }
  }
}

GANGWAY_INLINE void election::step() {
  const lease_state seen = arbiter_->read(request_deadline(), stop_.get_token());
  const std::optional<run_record> found = observe(seen);
  lock held{mutex_};
  const bool is_elected = own_.has_value();
  is_done_ = is_done_ || (has_resigned_ && !is_elected);
  held.unlock();
  if (is_done_) return;
  if (!is_elected) return follow(seen, found);
  if (!found && !seen.record.empty() && seen.is_held) {
    fail(errc::mismatch, "{} is held by {}", arbiter_->name(), record_cipher::describe_stranger(seen.record));
  }
  if (found) begin_epoch_if_given_up(*found);
  hold(seen);
}

GANGWAY_INLINE void election::begin_epoch_if_given_up(const run_record& stored) {
  const lock held{mutex_};
  const auto renewal_was_due = lease_ends_ - arbiter_->lease() + renewal_period();
  const bool has_clients = !stored.addresses.empty() && !stored.is_final;
  if (has_resigned_ || !has_clients || !host_.may_be_given_up(renewal_was_due)) return;
  const std::uint64_t next_epoch = own_->epoch + 1;
  own_ = stored;
  own_->epoch = next_epoch;
  own_->addresses.clear();
  on_saved_.clear();
}

GANGWAY_INLINE void election::on_outage(const error& failure) {
  lock held{mutex_};
  status_.outage = failure.what();
  // A member outlasts even a refusal, such as that of a token which is being replaced.
  if (failure.code() == errc::job_failed || (!is_member_ && !is_transient(failure))) {
    status_.failure = failure;
    is_done_ = true;
    return notify_change();
  }
  if (own_ && clock::now() >= lease_ends_) host_.on_lease(false);
  held.unlock();
  sleep_until(jittered(retry_interval), stop_.get_token());
  // The driver may have had the same outage, so it gets the first chance to renew.
  no_claim_before_ = clock::now() + renewal_period() + retry_interval;
  free_since_.reset();
}

GANGWAY_INLINE std::optional<run_record> election::observe(const lease_state& seen) {
  std::optional<run_record> found = cipher_.open(seen.record);
  const lock held{mutex_};
  if (!status_.outage.empty()) {
    status_.outage.clear();
    no_claim_before_ = clock::now() + renewal_period();
  }
  // If this host has been out of touch for long enough to lose a lease, so may the others.
  const auto now = clock::now();
  if (now - std::exchange(answered_at_, now) >= arbiter_->lease() - renewal_period() && is_member_) {
    others_return_by_ = now + arbiter_->lease() + request_timeout();
  }
  if (!found || found->sequence < sequence_) return std::nullopt;
  sequence_ = found->sequence;
  const bool is_followed = status_.record && status_.record->run == found->run;
  if (found->holder != identity_) {
    own_.reset();
    on_saved_.clear();
    updated_.notify_all();
  } else if (!own_ && !has_resigned_) {
    own_ = found;
    is_member_ = true;
    publish(*found);
    return found;
  }
  if (is_member_ && !is_followed) {
    status_.is_elected = false;
    fail(errc::job_failed, "the job went on without this host, and another run has begun under its name");
  }
  if (is_followed || !found->has_ended) publish(*found);
  is_done_ = is_followed && found->has_ended && !own_;
  return found;
}

GANGWAY_INLINE void election::hold(lease_state seen) {
  const std::stop_token stop = stop_.get_token();
  lock held{mutex_};
  ++changes_;  // The lease may have run out, and only a write takes it again.
  for (deadline renewal{renewal_period()};;) {
    updated_.wait_until(held, stop, renewal.when(), [&] { return changes_ > saved_changes_; });
    if (stop.stop_requested()) return;
    const std::uint64_t changes = changes_;
    const std::size_t callbacks = on_saved_.size();
    const bool writes = changes > saved_changes_ && (!renewal.passed() || !seen.is_held), frees = has_resigned_;
    if (writes) own_->sequence = sequence_ + 1;
    const run_record record = *own_;
    held.unlock();

    const auto start = clock::now();
    const deadline until = request_deadline();
    const auto next =
        writes ? arbiter_->write(seen, cipher_.seal(record), !frees, until, stop) : arbiter_->renew(seen, until, stop);
    if (!next) return;
    seen = *next;
    answered_at_ = clock::now();

    held.lock();
    lease_ends_ = std::max(lease_ends_, start + (writes ? lease_after_write() : arbiter_->lease()));
    host_.on_lease(true);
    if (!writes) {
      renewal = start + renewal_period();
      continue;
    }
    sequence_ = record.sequence;
    saved_changes_ = changes;
    const auto end = on_saved_.begin() + static_cast<std::ptrdiff_t>(callbacks);
    std::for_each(on_saved_.begin(), end, [](const auto& each) { each(); });
    on_saved_.erase(on_saved_.begin(), end);
    if (frees) own_.reset();
    publish(record);
    updated_.notify_all();
    if (frees) return;
  }
}

GANGWAY_INLINE void election::follow(const lease_state& seen, const std::optional<run_record>& found) {
  lock held{mutex_};
  wake_ = {};
  if (stop_.stop_requested()) return;
  const std::stop_token wake = wake_.get_token();
  // A suspended driver cannot renew its lease. If nobody did, a new host would take the run for dead.
  const bool renews_for_driver = found && !seen.is_held && host_.is_suspended();
  const clock::time_point claim_at = renews_for_driver ? clock::now() : claim_time(seen, found);
  const std::string record = renews_for_driver          ? seen.record
                             : claim_at <= clock::now() ? cipher_.seal(claiming(found))
                                                        : "";
  held.unlock();
  if (record.empty()) return arbiter_->await_change(std::min<deadline>(claim_at, renewal_period()), wake);
  const auto start = clock::now();
  const bool has_written = arbiter_->write(seen, record, true, request_deadline(), stop_.get_token()).has_value();
  if (has_written && !renews_for_driver) lease_ends_ = start + lease_after_write();
}

GANGWAY_INLINE clock::time_point election::claim_time(const lease_state& seen, const std::optional<run_record>& found) {
  constexpr auto never = clock::time_point::max();
  const auto now = clock::now();
  const duration lease = arbiter_->lease();
  const bool is_gone = found && found->epoch == refused_epoch_ && !found->is_final;
  if (found || !seen.is_held) foreign_since_.reset();
  if (seen.is_held && !is_gone) {
    free_since_.reset();
    if (!found && !foreign_since_) foreign_since_ = now;
    if (!found && now - *foreign_since_ > lease + renewal_period()) {
      fail(errc::unauthorized, "{} is held by {}", arbiter_->name(), record_cipher::describe_stranger(seen.record));
    }
    return never;
  }
  if (!free_since_) free_since_ = now;
  if (!is_member_) {
    if (found ? found->has_ended : seen.record.empty()) return now;
    return std::max(*free_since_, no_claim_before_) + lease / 2;
  }
  if (found && host_.store_copy() >= found->store_floor) return is_gone ? now : no_claim_before_;
  if (now - *free_since_ < 2 * lease) return never;
  fail(errc::job_failed, "the driver is gone, and no host can take over: {}",
       found ? "none has a complete copy of the job's store" : arbiter_->name() + " was deleted or changed");
}

GANGWAY_INLINE run_record election::claiming(const std::optional<run_record>& found) const {
  run_record next = is_member_ ? *found : run_record{.run = random_hex<8>()};
  next.sequence = sequence_ + 1;
  ++next.epoch;
  next.holder = identity_;
  next.addresses.clear();
  return next;
}

GANGWAY_INLINE void election::publish(const run_record& record) {
  const auto& old = status_.record;
  const bool is_news = !old || old->run != record.run || old->epoch != record.epoch ||
                       old->addresses != record.addresses || old->has_ended != record.has_ended;
  status_.record = record;
  status_.is_elected = own_.has_value();
  if (!is_news) return;
  free_since_.reset();
  notify_change();
}

GANGWAY_INLINE void election::notify_change() {
  changed_.request_stop();
  changed_ = {};
  status_.changed = changed_.get_token();
}

}  // namespace gangway::detail::control
