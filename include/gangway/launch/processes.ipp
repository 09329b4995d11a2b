#pragma once

#include <cstdlib>
#include <optional>
#include <utility>

#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/secret_in_memory.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/launch/detail/exit_worker.hpp>
#include <gangway/launch/detail/local_ranks.hpp>
#include <gangway/launch/processes.hpp>

namespace gangway::detail {

/// Set in each child of `run_processes` to "RANK SIZE PORT SECRET_FILE :STATUSES", where STATUSES has one digit for
/// each earlier call.
inline constexpr const char* local_rank_variable = "GANGWAY_PROCESS_PLACE";

/// The life of one child of `run_processes`. Returns its exit status.
inline int run_local_rank(any_transport transport, const std::string& settings, const group_options& options,
                          const std::function<void(process_group&)>& work) {
  ::unsetenv(local_rank_variable);
  start_rank_heartbeat(options);
  const auto words = words_of(settings);
  const auto number = [&](std::size_t index) { return parse_integer<int>(words.at(index)).value(); };
  const membership self{
      .rank = number(0), .size = number(1), .secret = secret::from_file(words.at(3)), .options = options};
  std::optional<process_group> group;
  try {
    store::tcp store{self.address, static_cast<std::uint16_t>(number(2)), self.secret, options.join_timeout};
    group = form_group(transport, self, store);
    work_or_revoke(*group, work);
    group->leave();
    return 0;
  } catch (const std::exception& thrown) {
    const bool is_root_cause = group && reporter_of(*group) == self.rank;
    report_rank_failed(fmt::format("rank {}: {}", self.rank, thrown.what()), is_root_cause);
    return 1;
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE int run_processes(any_transport transport, int size, const std::function<void(process_group&)>& work,
                                 const group_options& options) {
  static std::string statuses;
  if (const auto settings = detail::variable(detail::local_rank_variable)) {
    const std::string earlier = settings->substr(settings->rfind(':') + 1);
    if (statuses.size() == earlier.size()) {
      detail::exit_worker(detail::run_local_rank(transport, *settings, options, work), options.call_timeout);
    }
    statuses += earlier[statuses.size()];
    return statuses.back() - '0';
  }
  // Recorded as failed first, in case this call throws and the program goes on to another.
  const std::string earlier = std::exchange(statuses, statuses + '1');
  const auto members = detail::local_members(size, options);
  const store::tcp_server server{members.front().secret, "127.0.0.1", 0, options.ports};
  const auto secret_file = detail::secret_in_memory(members.front().secret);
  std::vector<command> ranks(size, this_program());
  for (const membership& each : members) {
    ranks[each.rank].environment[detail::local_rank_variable] =
        fmt::format("{} {} {} {} :{}", each.rank, size, server.port(), secret_file.path(), earlier);
  }
  if (detail::supervise_local_ranks(std::move(ranks), options)) statuses.back() = '0';
  return statuses.back() - '0';
}

}  // namespace gangway
