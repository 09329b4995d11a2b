#pragma once

#include <gangway/elastic/detail/worker/worker_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_session::worker_session(const join_options& options)
    : link_{context_,
            options.address,
            options.secret,
            worker_hello{options.agent.worker, options.role, options.host.empty() ? own_host_name() : options.host,
                         ::getpid(), options.rank},
            options.timeout,
            [this] {
              react();
              if (auto report = reporter_.update(link_.machine)) link_.send_aside(*std::move(report));
            }} {
  thread_ = background_thread([this, path = options.agent.death_watch] {
    const death_watch::holder alive{path};
    link_.flush();
    context_.run();
  });
}

GANGWAY_INLINE worker_session::~worker_session() {
  tell([](worker_machine& machine) { machine.say_goodbye(std::nullopt); });
  thread_.join();
}

GANGWAY_INLINE std::stop_token worker_session::begin_forming() {
  const std::lock_guard lock{link_.mutex};
  forming_ = {};
  interrupted_ = false;
  react();
  return forming_.get_token();
}

GANGWAY_INLINE void worker_session::watch(process_group* group) {
  const std::lock_guard lock{link_.mutex};
  group_ = group;
  interrupted_ = false;
  react();
}

GANGWAY_INLINE void worker_session::throw_if_ended() {
  const std::lock_guard lock{link_.mutex};
  if (link_.machine.ending()) throw link_.machine.ending()->raised();
}

GANGWAY_INLINE void worker_session::react() {
  changed_.notify_all();
  const worker_machine& machine = link_.machine;
  if (!machine.interruption() || machine.released() || std::exchange(interrupted_, true)) return;
  forming_.request_stop();
  if (group_ == nullptr) return;
  wire_error cause = *machine.interruption();
  // It spreads to the other members, who must not take this one's error for their own.
  if (machine.ending())
    cause = {errc::revoked, fmt::format("rank {} is out: {}", group_->rank(), cause.message), group_->rank()};
  group_->revoke(cause.raised());
}

}  // namespace gangway::detail::control
