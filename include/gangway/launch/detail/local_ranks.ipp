#pragma once

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/launch/detail/local_ranks.hpp>

namespace gangway::detail {

/// What a rank sends on its socket: heartbeats, and after a failure one of the other marks and the message.
namespace rank_report {
inline constexpr int socket = 3;
inline constexpr char heartbeat = '\0';
inline constexpr char root_cause = '!';
inline constexpr char propagated = '~';
inline constexpr int heartbeats_per_timeout = 10;

inline duration heartbeat_interval(const group_options& options) {
  return std::clamp<duration>(options.heartbeat_timeout / heartbeats_per_timeout, std::chrono::milliseconds{1},
                              std::chrono::hours{1});
}
}  // namespace rank_report

GANGWAY_INLINE void start_rank_heartbeat(const group_options& options) {
  ::fcntl(rank_report::socket, F_SETFD, FD_CLOEXEC);
  // The thread owns nothing, so it can run on through `exit`.
  background_thread([interval = rank_report::heartbeat_interval(options)] {
    for (;; std::this_thread::sleep_for(interval)) {
      ::send(rank_report::socket, &rank_report::heartbeat, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
  }).detach();
}

GANGWAY_INLINE void report_rank_failed(std::string_view message, bool is_root_cause) {
  const std::string text = (is_root_cause ? rank_report::root_cause : rank_report::propagated) + std::string{message};
  ::send(rank_report::socket, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/// The parent's view of the ranks of one `run_processes`.
class local_ranks {
 public:
  explicit local_ranks(const group_options& options)
      : check_interval_{rank_report::heartbeat_interval(options)}, start_deadline_{options.join_timeout} {}

  void start(command program) {
    auto [ours, theirs] = make_socket_pair();
    program.descriptors = {theirs.get()};
    supervisor_.start(static_cast<process_key>(ranks_.size()), program, {.channel = std::move(ours)});
    ranks_.emplace_back();
  }

  bool wait() {
    deadline next_check{check_interval_};
    while (!supervisor_.empty() && !(kill_at_ && kill_at_->passed())) {
      wait_for_any({supervisor_.get()}, kill_at_.value_or(next_check));
      for (const process_event& each : supervisor_.take_events()) {
        if (each.kind == process_event::channel) ranks_[each.key].receive(each.bytes);
        if (each.kind == process_event::exited && !each.status.success()) on_failure(each.key, each.status);
      }
      if (kill_at_ || !next_check.passed()) continue;
      next_check = check_interval_;
      for (process_key rank = 0; rank < ranks_.size(); ++rank) kill_if_frozen(rank);
    }
    if (kill_at_ && !has_printed_cause_) std::fprintf(stderr, "%s\n", propagated_error_.c_str());
    return !kill_at_;
  }

 private:
  /// After a failure, how long the rank that detected it has to report it, and how long the others then have to exit.
  static constexpr std::chrono::seconds root_cause_timeout{10};
  static constexpr std::chrono::seconds exit_timeout{2};

  struct rank_state {
    std::string report;
    int silent_checks = 0;
    bool has_started = false;
    bool killed = false;

    void receive(std::string_view bytes) {
      std::ranges::remove_copy(bytes, std::back_inserter(report), rank_report::heartbeat);
      has_started = true;
      silent_checks = 0;
    }
  };

  void on_failure(process_key rank, exit_status status) {
    if (ranks_[rank].killed) return;
    if (!kill_at_) kill_at_ = root_cause_timeout;
    const std::string& report = ranks_[rank].report;
    if (report.empty()) {
      print_cause(fmt::format("rank {} {}", rank, status.describe()));
    } else if (report[0] == rank_report::root_cause) {
      print_cause(report.substr(1));
    } else if (propagated_error_.empty()) {
      propagated_error_ = report.substr(1);
    }
  }

  /// The group's failure detector cannot notice a rank that freezes after the others have exited. This counts checks
  /// rather than time, so that a job which is suspended and resumed as a whole carries on.
  void kill_if_frozen(process_key rank) {
    if (!supervisor_.contains(rank)) return;
    rank_state& state = ranks_[rank];
    if (!state.has_started && !start_deadline_.passed()) return;
    if (++state.silent_checks < rank_report::heartbeats_per_timeout) return;
    print_cause(state.has_started
                    ? fmt::format("rank {} is frozen: it has sent no heartbeat within the heartbeat timeout", rank)
                    : fmt::format("rank {} is frozen: it did not reach run_processes within the join timeout", rank));
    state.killed = true;
    supervisor_.kill(rank);
  }

  void print_cause(const std::string& cause) {
    std::fprintf(stderr, "%s\n", cause.c_str());
    if (!std::exchange(has_printed_cause_, true)) kill_at_ = exit_timeout;
  }

  duration check_interval_;
  deadline start_deadline_;
  process_supervisor supervisor_;
  std::vector<rank_state> ranks_;
  std::optional<deadline> kill_at_;  ///< Set once any rank has failed.
  bool has_printed_cause_ = false;
  std::string propagated_error_;  ///< Printed only if no rank reports the root cause.
};

GANGWAY_INLINE bool supervise_local_ranks(std::vector<command> ranks, const group_options& options) {
  local_ranks running{options};
  for (command& each : ranks) running.start(std::move(each));
  return running.wait();
}

}  // namespace gangway::detail
