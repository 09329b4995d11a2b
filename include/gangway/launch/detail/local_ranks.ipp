#pragma once

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/launch/detail/local_ranks.hpp>

namespace gangway::detail {

GANGWAY_INLINE void local_ranks::start(command what) {
  auto [ours, theirs] = make_socket_pair();
  what.descriptors = {theirs.get()};
  ranks_.push_back({child_process{what}, {std::move(ours), options_}});
  running_.push_back({ranks_.back().process.pidfd(), POLLIN, 0});
}

GANGWAY_INLINE bool local_ranks::wait() {
  deadline next_look{pulse::interval(options_)};
  while (std::ranges::any_of(running_, [](const pollfd& each) { return each.fd >= 0; })) {
    if (wind_up_ && wind_up_->passed()) break;
    if (wait_for_any(running_, wind_up_.value_or(next_look))) collect_ended();
    if (wind_up_ || !next_look.passed()) continue;
    next_look = pulse::interval(options_);
    find_frozen();
  }
  if (wind_up_ && !explained_) std::fprintf(stderr, "%s\n", hearsay_.c_str());
  return !wind_up_;
}

GANGWAY_INLINE void local_ranks::collect_ended() {
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (running_[rank].revents == 0) continue;
    running_[rank].fd = -1;
    auto& [process, line] = ranks_[rank];
    const exit_status status = *process.status();
    if (status.success()) continue;
    if (!wind_up_) wind_up_ = time_to_explain;
    line.read();
    if (line.complaint().empty()) {
      explain(fmt::format("rank {} {}", rank, status.describe()));
    } else if (line.complaint().starts_with(own_finding)) {
      explain(line.complaint().substr(1));
    } else if (hearsay_.empty()) {
      hearsay_ = line.complaint().substr(1);
    }
  }
}

GANGWAY_INLINE void local_ranks::find_frozen() {
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (running_[rank].fd < 0 || !ranks_[rank].line.frozen()) continue;
    explain(fmt::format("rank {} has been silent for too long, so it is frozen", rank));
    ranks_[rank].process.kill();
    running_[rank].fd = -1;
  }
}

GANGWAY_INLINE void local_ranks::explain(const std::string& cause) {
  std::fprintf(stderr, "%s\n", cause.c_str());
  if (!std::exchange(explained_, true)) wind_up_ = time_to_wind_up;
}

}  // namespace gangway::detail
