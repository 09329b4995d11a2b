#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/running_probe.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE void check_amount(const std::string& name, double amount) {
  if (name.empty()) fail(errc::invalid_argument, "a resource needs a name");
  if (!std::isfinite(amount) || amount < 0) {
    fail(errc::invalid_argument, "{}={}: an amount should be finite and not negative", name, amount);
  }
}

/// Refuses an answer on which devices could be handed out twice, or not be named.
inline void check_answer(const inventory& found) {
  for (const auto& [name, amount] : found.amounts) check_amount(name, amount);
  for (const auto& pool : found.pools) {
    if (pool.kind.empty() || found.pool(pool.kind) != &pool || found.amounts.contains(pool.kind)) {
      fail(errc::bad_input, "the kind {} is empty or comes twice", excerpt(pool.kind));
    }
    if (std::ssize(pool.devices) > max_devices) fail(errc::bad_input, "over {} of {}", max_devices, pool.kind);
    for (std::set<std::string_view> seen; const auto& each : pool.devices) {
      if (each.id.empty() || each.id.find(',') != std::string::npos || !seen.insert(each.id).second) {
        fail(errc::bad_input, "the ID {} of {} is empty, has a comma or comes twice", excerpt(each.id), pool.kind);
      }
    }
  }
}

GANGWAY_INLINE running_probe::running_probe(const any_probe& probe, probe_context context)
    : title_{probe.name().empty() ? "a probe" : "the " + probe.name() + " probe"},
      until_{context.until},
      allowed_{until_.remaining()} {
  context.until = allowed_ / 10 * 9;  // Leaves it time to end its programs and to give a better reason than ours.
  std::packaged_task<inventory()> task{[probe, context = std::move(context)] { return probe.detect(context); }};
  answer_ = task.get_future();
  thread_ = background_thread(std::move(task));
}

GANGWAY_INLINE running_probe::~running_probe() {
  if (thread_.joinable()) thread_.detach();
}

GANGWAY_INLINE inventory running_probe::answer() {
  if (answer_.wait_until(until_.when()) != std::future_status::ready) {
    return {.warnings = {fmt::format("{} did not answer within {:.3g} s", title_, in_seconds(allowed_))}};
  }
  thread_.join();
  try {
    inventory found = answer_.get();
    check_answer(found);
    return found;
  } catch (const std::exception& thrown) {
    return {.warnings = {fmt::format("{} failed: {}", title_, thrown.what())}};
  }
}

}  // namespace gangway::detail::probing
