#pragma once

#include <optional>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/elastic/detail/worker/worker_session.hpp>
#include <gangway/group/detail/api/elastic_access.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_session::worker_session(const join_options& options)
    : uploader_{context_, [this] { client_.flush(); }},
      client_{context_,
              options.address,
              options.secret,
              worker_hello{options.agent.worker, options.role, options.host.empty() ? own_host_name() : options.host,
                           ::getpid(), options.rank},
              options.timeout,
              [this] {
                if (alive_ != nullptr && alive_->is_abandoned() && !client_.machine.is_admitted())
                  client_.machine.abandon();
                on_change();
                if (auto report = uploader_.update(client_.machine)) client_.send_directly(*std::move(report));
              },
              options.agent.locator},
      is_external_{options.agent.worker == 0} {
  thread_ = background_thread([this, path = options.agent.death_watch] {
    const death_watch::holder alive{path};
    alive_ = &alive;
    client_.flush();
    context_.run();
    // The agent takes the end of `alive` as the sign that it may kill this process.
    try {
      savers_.save();
    } catch (const error&) {  // Ignored: the program's thread tries again, and has a caller to tell.
    }
  });
}

GANGWAY_INLINE worker_session::~worker_session() {
  goodbye_at_exit_.reset();
  close();
}

GANGWAY_INLINE void worker_session::close() {
  machine()->send_goodbye(std::nullopt);
  if (thread_.joinable()) thread_.join();
}

GANGWAY_INLINE session_config worker_session::wait_for_config() {
  std::unique_lock lock{client_.mutex};
  const worker_machine& self = client_.machine;
  while (!self.config() && !self.end_cause()) changed_.wait(lock);
  if (!self.config()) throw self.end_cause()->to_error();
  return *self.config();
}

GANGWAY_INLINE rank_assignment worker_session::wait_for_assignment() {
  std::unique_lock lock{client_.mutex};
  const worker_machine& self = client_.machine;
  while (!self.assignment() && !self.end_cause()) changed_.wait(lock);
  if (!self.assignment()) throw self.end_cause()->to_error();
  return *self.assignment();
}

GANGWAY_INLINE bool worker_session::wait_for_release() {
  std::unique_lock lock{client_.mutex};
  const worker_machine& self = client_.machine;
  while (!self.released() && !self.interruption()) changed_.wait(lock);
  if (!self.released()) return false;
  lock.unlock();
  if (is_external_) goodbye_at_exit_.emplace([this] { close(); });
  return true;
}

GANGWAY_INLINE std::stop_token worker_session::begin_forming() {
  const std::lock_guard lock{client_.mutex};
  forming_ = {};
  interrupted_ = false;
  on_change();
  return forming_.get_token();
}

GANGWAY_INLINE void worker_session::set_group(process_group* group) {
  const std::lock_guard lock{client_.mutex};
  group_ = group;
  if (group != nullptr) count_failed_calls(*group);
  swallowed_ = {};
  interrupted_ = false;
  on_change();
}

GANGWAY_INLINE void worker_session::throw_if_ended() {
  const std::lock_guard lock{client_.mutex};
  if (client_.machine.end_cause()) throw client_.machine.end_cause()->to_error();
}

GANGWAY_INLINE std::optional<driver_store_address> worker_session::locate_store() {
  const std::lock_guard lock{client_.mutex};
  const worker_machine& self = client_.machine;
  if (self.end_cause()) throw self.end_cause()->to_error();
  if (!self.is_admitted()) return std::nullopt;
  const session_config& config = *self.config();
  return driver_store_address{config.epoch, driver_address::parse(client_.address()).host, config.store_port,
                              config.store_writer};
}

GANGWAY_INLINE void worker_session::on_change() {
  worker_machine& self = client_.machine;
  if (group_ != nullptr && swallowed_.is_looping(clock::now(), failed_calls(*group_))) {
    if (const auto failure = group_->failure()) {
      self.send_goodbye(wire_error::of(swallowed_failure(group_->rank(), *failure)));
    }
  }
  // Waking the program's thread for any other change would only take a core from a regrouping.
  const awaited_state now{self.assignment() ? self.assignment()->generation : 0, self.config().has_value(),
                          self.released(), self.interruption().has_value(), self.end_cause().has_value()};
  if (std::exchange(awaited_, now) != now) changed_.notify_all();
  if (!self.is_paused()) pause_.reset();
  if (self.is_paused() && !pause_) pause_.emplace();
  if (self.interruption() && !self.released() && !std::exchange(interrupted_, true)) interrupt();
  if (self.must_save()) savers_.start();
}

GANGWAY_INLINE void worker_session::interrupt() {
  const worker_machine& self = client_.machine;
  forming_.request_stop();
  if (group_ == nullptr) return;
  wire_error cause = *self.interruption();
  // The cause reaches the other members, which must not mistake this worker's error for their own.
  if (self.end_cause()) {
    cause = {errc::revoked, fmt::format("rank {} is out of the job: {}", group_->rank(), cause.message),
             group_->rank()};
  }
  group_->revoke(cause.to_error());
}

}  // namespace gangway::detail::control
