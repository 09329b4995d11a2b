#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/error.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/discovery/slots_json.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/placement/place.hpp>
#include <gangway/placement/placement_file.hpp>
#include <gangway/placement/placement_json.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/inventory_json.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "inspect_commands.hpp"
#include "table_printer.hpp"

namespace cli {
namespace {

namespace gw = gangway;

std::string hosts_text(const gw::host_list& hosts, int size) {
  table_printer table{"HOST", "SLOTS", "RANKS"};
  for (int first = 0; const auto& [name, slots] : hosts) {
    const int used = std::min(slots, size - first);
    table.add(name, slots,
              used == 0   ? "none"
              : used == 1 ? fmt::to_string(first)
                          : fmt::format("{}-{}", first, first + used - 1));
    first += used;
  }
  return table.text();
}

std::string in_gibibytes(double bytes) { return fmt::format("{:.1f} GiB", bytes / (1 << 30)); }
std::string if_known(bool known, const std::string& text) { return known ? text : "-"; }

std::string inventory_text(const gw::inventory& host) {
  table_printer resources{"RESOURCE", "AMOUNT"};
  for (const auto& [name, amount] : host.resources()) {
    resources.add(name, name == "memory" ? in_gibibytes(amount) : fmt::to_string(amount));
  }
  table_printer devices{"KIND", "INDEX", "ID", "MODEL", "MEMORY", "NUMA", "NEAR CPUS"};
  bool has_devices = false;
  for (const auto& pool : host.pools) {
    for (int index = 0; const auto& each : pool.devices) {
      has_devices = true;
      devices.add(pool.kind, index++, each.id, if_known(!each.model.empty(), each.model),
                  if_known(each.memory_bytes > 0, in_gibibytes(static_cast<double>(each.memory_bytes))),
                  if_known(each.numa_node >= 0, fmt::to_string(each.numa_node)),
                  if_known(!each.near_cpus.empty(), gw::format_ranges(each.near_cpus)));
    }
  }
  table_printer labels{"LABEL", "VALUE"};
  for (const auto& [name, value] : host.labels) labels.add(name, value);
  return resources.text() + (has_devices ? '\n' + devices.text() : "") +
         (host.labels.empty() ? "" : '\n' + labels.text());
}

gw::placement place_from_file(const std::string& file) {
  const gw::placement_file contents = gw::read_placement_file(file);
  try {
    return gw::place(contents.nodes, contents.request);
  } catch (const gw::error& failure) {
    if (failure.code() != gw::errc::invalid_argument) throw;
    throw gw::error{gw::errc::bad_input, fmt::format("{}: {}", file, failure.what())};
  }
}

std::string placement_text(const gw::placement& result) {
  if (!result.placed()) return fmt::format("not placed: {}\n", result.reason);
  std::string text;
  for (int index = 0; const gw::placed_bundle& bundle : result.bundles) {
    text += fmt::format("bundle {}: {}", index++, bundle.node);
    for (const auto& [kind, indices] : bundle.devices) text += fmt::format(", {} {}", kind, fmt::join(indices, ","));
    text += '\n';
  }
  return text;
}

}  // namespace

int hosts_command::run() const {
  const gw::job_options options = job.options();
  const gw::host_list hosts = job.discovery().discover(options.start_timeout);
  const gw::role sizes = gw::roles_of(options).front();
  const int needed = job.workers || job.min_workers ? gw::workers_needed(sizes, true) : 0;
  const int wanted = job.max_workers.value_or(job.workers.value_or(gw::unlimited));
  const int size = gw::fitting_size(sizes, static_cast<int>(std::min<std::int64_t>(wanted, gw::total_slots(hosts))));
  const auto slots = gw::assign_slots(hosts, needed, std::max(size, needed));
  gw::write_console(stdout,
                    json ? gw::to_json(hosts, slots) + '\n' : hosts_text(hosts, static_cast<int>(slots.size())));
  return 0;
}

int probe_command::run() const {
  if (!std::filesystem::is_directory(root)) {
    throw gw::error{gw::errc::bad_input, fmt::format("--root {} is not a folder", root)};
  }
  gw::probe_context context{.root = root};
  if (timeout) context.until = *timeout;
  const gw::inventory host = gw::take_inventory(gw::probe::automatic{}, resources, context);
  gw::write_console(stdout, json ? to_json(host) + '\n' : inventory_text(host));
  if (json) return 0;
  for (const auto& warning : host.warnings) fmt::print(stderr, "gangway: warning: {}\n", warning);
  return 0;
}

int place_command::run() const {
  const gw::placement result = place_from_file(file);
  gw::write_console(stdout, json ? to_json(result) + '\n' : placement_text(result));
  return 0;
}

}  // namespace cli
