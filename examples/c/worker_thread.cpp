#include <utility>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "worker_thread.hpp"

namespace gw = gangway;

namespace c_api {

worker_thread::worker_thread(std::vector<std::byte> initial, gw::checkpoint_options checkpoints)
    : state_{{.loaded = std::move(initial)}, std::move(checkpoints)} {}

void worker_thread::run() noexcept {
  try {
    join_and_work();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  const std::scoped_lock lock{mutex_};
  has_ended_ = true;
  changed_.notify_all();
}

void worker_thread::join_and_work() {
  const auto transport = gw::any_transport::of<gw::transport::automatic>();
  if (const auto from_agent = gw::join_options::from_environment()) {
    std::optional<gw::worker> self;
    try {
      self.emplace(transport, *from_agent);
    } catch (const gw::error& thrown) {
      was_dismissed_ = thrown.code() == gw::errc::revoked;  // The job has ended before this worker could register.
      throw;
    }
    work(*self);
    was_dismissed_ = failure_ && self->was_dismissed();
  } else if (const auto launcher = gw::detect_launcher(); launcher && launcher->size > 1) {
    const gw::any_job job{gw::discovery::fixed{"localhost"}, transport, {.min_workers = launcher->size}};
    const gw::job_result result = job.execute([this](gw::worker& self) {
      work(self);
      if (failure_) std::rethrow_exception(failure_);
    });
    if (result.failure && result.was_driver) failure_ = nullptr;  // The driver knows the first cause.
    if (result.failure) throw gw::error{*result.failure};
  } else {
    const gw::driver driver{gw::job_options{}};
    gw::worker self{transport, {.address = driver.address(), .secret = driver.secret()}};
    work(self);
  }
}

void worker_thread::work(gw::worker& self) {
  std::unique_lock lock{mutex_};
  worker_ = &self;
  has_joined_ = true;
  if (is_cancelled_) self.cancel();
  if (is_preempted_) self.preempt();
  lock.unlock();
  try {
    self.elastic(state_, [this](gw::process_group& group) { serve(group); });
  } catch (...) {
    failure_ = std::current_exception();
  }
  lock.lock();
  worker_ = nullptr;
}

void worker_thread::serve(gw::process_group& group) {
  std::unique_lock lock{mutex_};
  group_.emplace(group);
  changed_.notify_all();
  while (commit_.valid() || !(outcome_ || is_cancelled_)) {
    if (auto next = std::exchange(commit_, {}); next.valid()) {
      lock.unlock();
      next();
      lock.lock();
    } else {
      changed_.wait(lock);
    }
  }
  group_.reset();
  const auto outcome = std::exchange(outcome_, std::nullopt);
  if (!outcome) throw gw::error{gw::errc::revoked, "this worker has left the job"};
  if (*outcome) std::rethrow_exception(*outcome);
  // The caller's calls were made on another thread, so the worker cannot tell whether it has ignored their errors.
  if (const auto failure = group.failure()) throw gw::error{*failure};
}

gangway_status worker_thread::next_generation(gw::duration patience, gangway_group*& group) {
  std::unique_lock lock{mutex_};
  if (is_lent_) refuse("gangway_next_generation: the last generation is still open; call gangway_end_generation first");
  if (!changed_.wait_for(lock, patience, [&] { return has_ended_ || (group_ && !outcome_); })) return GANGWAY_PENDING;
  if (!has_ended_) {
    is_lent_ = true;
    is_restored_ = false;
    group = &*group_;
    return GANGWAY_OK;
  }
  if (was_dismissed_) return GANGWAY_DISMISSED;
  if (failure_) std::rethrow_exception(failure_);
  return GANGWAY_FINISHED;
}

void worker_thread::end_generation(std::exception_ptr outcome) {
  const std::scoped_lock lock{mutex_};
  if (!std::exchange(is_lent_, false)) refuse("gangway_end_generation: no generation is open");
  outcome_ = std::move(outcome);
  changed_.notify_all();
}

gangway_bytes worker_thread::restore() {
  const std::scoped_lock lock{mutex_};
  require_idle_generation("gangway_restore");
  if (!state_->loaded) state_.restore();
  is_restored_ = true;
  return {state_->loaded->data(), state_->loaded->size()};
}

std::shared_future<void> worker_thread::commit(std::vector<gangway_bytes> parts, bool durable) {
  const std::scoped_lock lock{mutex_};
  require_idle_generation("gangway_commit");
  if (!is_restored_ && !parts.empty()) {
    refuse("gangway_commit: this generation has not begun from the last commit; call gangway_restore first");
  }
  *state_ = {.parts = std::move(parts)};
  commit_ = std::packaged_task<void()>{[this, durable] {
    try {
      durable ? state_.checkpoint() : state_.commit();
    } catch (...) {
      state_->parts.reset();
      throw;
    }
    state_->parts.reset();
  }};
  last_commit_ = commit_.get_future();
  changed_.notify_all();
  return last_commit_;
}

void worker_thread::preempt() {
  const std::scoped_lock lock{mutex_};
  is_preempted_ = true;
  if (worker_ != nullptr) worker_->preempt();
}

bool worker_thread::cancel() {
  const std::scoped_lock lock{mutex_};
  is_cancelled_ = true;
  if (worker_ != nullptr) worker_->cancel();
  changed_.notify_all();
  return has_joined_ || has_ended_;
}

void worker_thread::require_idle_generation(const char* call) const {
  if (!is_lent_) refuse(fmt::format("{}: no generation is open; call gangway_next_generation first", call));
  if (last_commit_.valid() && last_commit_.wait_for(gw::duration{}) != std::future_status::ready) {
    refuse(fmt::format("{}: a commit is in progress; wait for it first", call));
  }
}

}  // namespace c_api
