#pragma once

#include <cstdio>
#include <functional>
#include <vector>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/child_process.hpp>
#include <gangway/launch/threads.hpp>

namespace gangway {
namespace detail {

/// Tells a process that `run_processes` started it: "rank size port secret". Only its owner can read its environment.
inline constexpr const char* place_variable = "GANGWAY_PROCESS_PLACE";

/// How long the others get to end by themselves once one has failed.
inline constexpr std::chrono::seconds time_to_wind_up{2};

inline int work_in_place(any_transport transport, const std::string& place, const group_options& options,
                         const std::function<void(process_group&)>& work) {
  ::unsetenv(place_variable);
  const auto words = words_of(place);
  const auto number = [&](std::size_t index) { return parse_integer<int>(words.at(index)).value(); };
  const membership self{
      .rank = number(0), .size = number(1), .secret = secret{std::string{words.at(3)}}, .options = options};
  std::optional<process_group> group;
  try {
    store::tcp store{self.address, static_cast<std::uint16_t>(number(2)), self.secret, options.join_timeout};
    group = form_group(transport, self, store);
    work_or_revoke(*group, work);
    return 0;
  } catch (const std::exception& thrown) {
    // All members fail with the same cause, so only the one who found it tells it.
    if (!group || group->witness() == self.rank) std::fprintf(stderr, "rank %d: %s\n", self.rank, thrown.what());
    return 1;
  }
}

/// Waits for all, and stops the rest soon after one has failed. Until then their own deadlines bound the wait.
inline int supervise(std::vector<child_process>& children) {
  std::vector<pollfd> running;
  running.reserve(children.size());
  for (const child_process& child : children) running.push_back({child.pidfd(), POLLIN, 0});
  std::optional<deadline> wind_up;
  for (std::size_t left = children.size(); left > 0 && !(wind_up && wind_up->passed());) {
    const auto limit = wind_up ? std::chrono::ceil<std::chrono::milliseconds>(wind_up->remaining()).count() : -1;
    if (::poll(running.data(), running.size(), static_cast<int>(limit)) <= 0) continue;
    for (std::size_t rank = 0; rank < children.size(); ++rank) {
      if (running[rank].revents == 0) continue;
      const exit_status status = *children[rank].status();
      running[rank].fd = -1;
      --left;
      if (status.success()) continue;
      if (status != exit_status{.code = 1}) std::fprintf(stderr, "rank %zu %s\n", rank, status.describe().c_str());
      if (!wind_up) wind_up = time_to_wind_up;
    }
  }
  return wind_up ? 1 : 0;
}

}  // namespace detail

/// Runs `work` in `size` processes on this host that form a group, and gives the status for `main` to return: 0 if all
/// succeeded, or else 1, with the cause on standard error. The processes are this program again, with its arguments, so
/// what comes before this call runs in each; they end inside it. None outlives the caller.
inline int run_processes(any_transport transport, int size, const std::function<void(process_group&)>& work,
                         const group_options& options = {}) {
  if (const auto place = detail::variable(detail::place_variable)) {
    std::exit(detail::work_in_place(transport, *place, options, work));
  }
  const auto members = detail::local_members(size, options);
  const store::tcp_server meeting_place{members.front().secret};
  std::vector<child_process> children;
  command again = this_program();
  for (const membership& each : members) {
    again.environment[detail::place_variable] =
        fmt::format("{} {} {} {}", each.rank, size, meeting_place.port(), each.secret.reveal());
    children.emplace_back(again);
  }
  return detail::supervise(children);
}

template <transport_policy Transport>
int run_processes(int size, const std::function<void(process_group&)>& work, const group_options& options = {}) {
  return run_processes(any_transport::of<Transport>(), size, work, options);
}

}  // namespace gangway
