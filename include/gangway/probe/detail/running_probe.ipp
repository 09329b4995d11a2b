#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/running_probe.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE void check_amount(const std::string& name, double amount) {
  if (name.empty()) fail(errc::invalid_argument, "a resource's name cannot be empty");
  if (!std::isfinite(amount) || amount < 0) {
    fail(errc::invalid_argument, "{}={}: an amount should be finite and not negative", name, amount);
  }
}

/// Rejects an inventory in which a device could be assigned twice, or could not be listed in a visibility variable.
inline void check_inventory(const inventory& found) {
  for (const auto& [name, amount] : found.amounts) check_amount(name, amount);
  for (const auto& pool : found.pools) {
    if (pool.kind.empty() || found.pool(pool.kind) != &pool || found.amounts.contains(pool.kind)) {
      fail(errc::bad_input, "the device kind {} is empty or duplicated", excerpt(pool.kind));
    }
    if (std::ssize(pool.devices) > max_devices)
      fail(errc::bad_input, "found {} devices of kind {}, but the limit is {}", pool.devices.size(), pool.kind,
           max_devices);
    for (std::set<std::string_view> seen; const auto& each : pool.devices) {
      if (each.id.empty() || each.id.find(',') != std::string::npos || !seen.insert(each.id).second) {
        fail(errc::bad_input, "the device ID {} of kind {} is empty, contains a comma or is duplicated",
             excerpt(each.id), pool.kind);
      }
    }
  }
}

GANGWAY_INLINE running_probe::running_probe(const any_probe& probe, probe_context context)
    : description_{probe.name().empty() ? "a probe" : "the " + probe.name() + " probe"},
      until_{context.until},
      timeout_{until_.remaining()} {
  // The margin lets the probe kill its child processes and report a more specific error than our timeout.
  context.until = timeout_ / 10 * 9;
  std::packaged_task<inventory()> task{[probe, context = std::move(context)] { return probe.detect(context); }};
  result_ = task.get_future();
  thread_ = background_thread(std::move(task));
}

GANGWAY_INLINE running_probe::~running_probe() {
  if (thread_.joinable()) thread_.detach();
}

GANGWAY_INLINE inventory running_probe::result() {
  if (result_.wait_until(until_.when()) != std::future_status::ready) {
    return {.warnings = {fmt::format("{} did not answer within {:.3g} s", description_, in_seconds(timeout_))}};
  }
  thread_.join();
  try {
    inventory found = result_.get();
    check_inventory(found);
    return found;
  } catch (const std::exception& thrown) {
    return {.warnings = {fmt::format("{} failed: {}", description_, thrown.what())}};
  }
}

}  // namespace gangway::detail::probing
