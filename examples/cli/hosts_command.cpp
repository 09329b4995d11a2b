#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/options.hpp>

#include "job_commands.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::json_array;
using gw::detail::json_object;

std::string as_json(const gw::host_list& hosts, const std::vector<gw::slot>& slots) {
  const auto of_host = [](const gw::host& each) {
    return json_object{}.add("name", each.name).add("slots", each.slots);
  };
  const auto of_slot = [](const gw::slot& each) {
    json_object slot;
    slot.add("hostname", each.hostname);
    slot.add("rank", each.rank).add("local_rank", each.local_rank).add("cross_rank", each.cross_rank);
    return slot.add("size", each.size).add("local_size", each.local_size).add("cross_size", each.cross_size);
  };
  return json_object{}.add("hosts", json_array(hosts, of_host)).add("slots", json_array(slots, of_slot)).json + '\n';
}

std::string as_table(const gw::host_list& hosts, const std::vector<gw::slot>& slots) {
  text_table table{"HOST", "SLOTS", "RANKS"};
  const int size = static_cast<int>(slots.size());
  for (int first = 0; const auto& [name, count] : hosts) {
    const int used = std::min(count, size - first);
    table.add(name, count,
              used == 0   ? "none"
              : used == 1 ? fmt::to_string(first)
                          : fmt::format("{}-{}", first, first + used - 1));
    first += used;
  }
  return table.text();
}

}  // namespace

int hosts_command::run() const {
  const gw::job_options options = job.options();
  const gw::host_list hosts = gw::detail::host_poller{job.discovery()}.poll(options.start_timeout);
  const gw::role sizes = gw::detail::roles_of(options).front();
  const int needed = job.workers || job.min_workers ? gw::detail::workers_needed(sizes, true) : 0;
  const int wanted = job.max_workers.value_or(job.workers.value_or(gw::unlimited));
  const int fitting = gw::detail::fitting_size(sizes, std::min(wanted, static_cast<int>(gw::total_slots(hosts))));
  const auto slots = gw::assign_slots(hosts, needed, std::max(fitting, needed));
  gw::detail::write_file("-", json ? as_json(hosts, slots) : as_table(hosts, slots));
  return 0;
}

}  // namespace cli
