#pragma once

#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/processes.hpp>

namespace gangway::detail {

inline int work_in_place(any_transport transport, const std::string& place, const group_options& options,
                         const std::function<void(process_group&)>& work) {
  ::unsetenv(place_variable);
  pulse::start(options);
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
    const bool ours = group && reporter_of(*group) == self.rank;
    pulse::tell(fmt::format("{}rank {}: {}", ours ? local_ranks::own_finding : local_ranks::heard_from_others,
                            self.rank, thrown.what()));
    return 1;
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE int run_processes(any_transport transport, int size, const std::function<void(process_group&)>& work,
                                 const group_options& options) {
  static std::string statuses;
  if (const auto place = detail::variable(detail::place_variable)) {
    const std::string earlier = place->substr(place->rfind(':') + 1);
    if (statuses.size() == earlier.size()) std::exit(detail::work_in_place(transport, *place, options, work));
    statuses += earlier[statuses.size()];
    return statuses.back() - '0';
  }
  // Counted first, in case this call throws and the program goes on to another.
  const std::string earlier = std::exchange(statuses, statuses + '1');
  const auto members = detail::local_members(size, options);
  const store::tcp_server meeting_place{members.front().secret};
  detail::local_ranks ranks{options};
  command again = this_program();
  for (const membership& each : members) {
    again.environment[detail::place_variable] =
        fmt::format("{} {} {} {} :{}", each.rank, size, meeting_place.port(), each.secret.reveal(), earlier);
    ranks.start(again);
  }
  if (ranks.wait()) statuses.back() = '0';
  return statuses.back() - '0';
}

}  // namespace gangway
