#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/foreground/external_launch.hpp>

namespace gangway::detail::control {

/// The role of each rank: every role gets its minimum before any gets more, and ranks left over are spares.
inline std::vector<std::size_t> deal_roles(const std::vector<role>& roles, int processes) {
  std::vector<std::size_t> dealt;
  for (std::size_t at = 0; at < roles.size(); ++at) dealt.insert(dealt.end(), workers_needed(roles[at], true), at);
  if (std::ssize(dealt) > processes) {
    fail(errc::job_failed, "the job needs {} workers, but its launcher has started {}", dealt.size(), processes);
  }
  for (std::size_t at = 0; at < roles.size(); ++at) {
    const std::int64_t room = std::int64_t{roles[at].max_workers} - workers_needed(roles[at], true);
    dealt.insert(dealt.end(), std::min(room, processes - std::ssize(dealt)), at);
  }
  dealt.resize(processes, roles.size() - 1);
  std::ranges::sort(dealt);
  return dealt;
}

/// The launcher has chosen hosts and devices, and the first group waits for all its processes.
inline job_options options_for_given(job_options options, const std::vector<std::size_t>& dealt, bool has_one_host) {
  options.roles = roles_of(options);
  for (std::size_t at = 0; at < options.roles.size(); ++at) {
    role& each = options.roles[at];
    each.start_workers = fitting_size(each, static_cast<int>(std::ranges::count(dealt, at)));
    each.placement = {};
  }
  const role unset;
  sizes_in(options) = sizes_in(unset);
  options.placement = {};
  options.nodes.clear();
  if (options.listen_address.empty() && !has_one_host)
    options.listen_address = chosen_address().value_or(every_interface);
  return options;
}

/// The first of rank 0's `addresses` that every member reaches, so that they all listen on one network.
inline std::string agree_on_address(process_group& group, const std::vector<std::string>& addresses, const secret& key,
                                    duration patience) {
  std::string listed = fmt::format("{}", fmt::join(addresses, " "));
  broadcast_string(group, listed, 0);
  const auto words = words_of(listed);
  const std::vector<std::string> offered{words.begin(), words.end()};

  const route_search search{offered, key, patience};
  if (search.found().empty()) throw search.failure();
  std::vector<int> reached_by(offered.size());
  for (const route& way : search.found()) ++reached_by.at(std::ranges::find(offered, way.address()) - offered.begin());
  group.allreduce(reached_by, sum);
  const auto shared = std::ranges::find(reached_by, group.size());
  if (shared == reached_by.end())
    fail(errc::unsupported, "no address of rank 0's is reached by all: it has {}", listed);
  return offered[shared - reached_by.begin()];
}

GANGWAY_INLINE job_result run_under_launcher(any_transport transport, const job_options& options,
                                             const worker_function& work) {
  const secret key = secret::from_environment();
  std::optional<driver> job;
  join_options place{.secret = key, .timeout = options.start_timeout};
  {
    process_group group = join_from_environment(transport);
    const std::vector<role> roles = roles_of(options);
    const auto dealt = deal_roles(roles, group.size());
    const bool has_one_host =
        std::ranges::all_of(group.roster(), [](const member& each) { return each.host_index == 0; });
    if (group.rank() == 0) job.emplace(options_for_given(options, dealt, has_one_host), key);
    const auto own = dealt.begin() + group.rank();
    place.role = roles[*own].name;
    place.rank = static_cast<int>(own - std::ranges::find(dealt, *own));
    place.address = agree_on_address(group, job ? job->addresses() : std::vector<std::string>{}, key, place.timeout);
  }
  int status = 0;
  {
    worker self{transport, std::move(place)};
    const signal_watch preemption{{SIGTERM}, [&](int /*number*/) { job ? job->preempt() : self.preempt(); }};
    status = serve(self, work);
  }
  if (job) return *job->wait(clock::time_point::max());
  job_result own{.was_driver = false};
  if (status != 0) own.failure.emplace(errc::job_failed, "this worker has failed or lost the driver; rank 0 tells why");
  return own;
}

}  // namespace gangway::detail::control
