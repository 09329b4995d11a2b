// Fuzzes the visibility variables (CUDA_VISIBLE_DEVICES and the like) and CPU lists. Each line of the input sets one
// variable.
#include <set>

#include <gangway/probe/detail/visibility_filter.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail::probing;
using fuzz::require;

constexpr int syntaxes = static_cast<int>(gangway::device_syntax::ascend) + 1;

void check_ranges(std::string_view text) {
  constexpr int limit = 256;
  auto numbers = expand_ranges(text, limit);
  if (!numbers) return;
  std::ranges::sort(*numbers);
  require(expand_ranges(gangway::format_ranges(*numbers), limit) == numbers, "ranges survive a round trip");
}

void check(std::string_view input) {
  const std::size_t choice = fuzz::take_choice(input);
  check_ranges(input);
  gangway::probe_context context{.environment = {}};
  for (const char* name : {"VISIBLE", "HIP_VISIBLE_DEVICES", "ONEAPI_DEVICE_SELECTOR"}) {
    const auto line = input.substr(0, input.find('\n'));
    if (!input.empty()) context.environment[name] = line;
    input.remove_prefix(std::min(line.size() + 1, input.size()));
  }
  gangway::device_pool pool{.variable = "VISIBLE", .syntax = static_cast<gangway::device_syntax>(choice % syntaxes)};
  for (const std::string index : {"0", "1", "2", "3"}) {
    pool.devices.push_back({.id = index, .alias = "GPU-a" + index + "ff", .model = index});
  }
  const bool configured = choice / syntaxes % 2 != 0;
  std::vector<std::string> warnings;
  const auto applied = fuzz::attempt([&] { return visibility_filter{pool, configured, warnings}.apply(context); });
  require(applied.value || applied.refusal.find('=') != std::string::npos, "an error names the variable");
  if (!applied.value) return;

  std::set<std::string> ids, models;
  for (const gangway::device& each : pool.devices) {
    require(!each.id.empty() && ids.insert(each.id).second, "device IDs are unique");
    require(configured || !each.model.empty(), "only detected devices are offered");
    const bool is_whole = !each.model.empty() && pool.syntax != gangway::device_syntax::level_zero;
    require(!is_whole || models.insert(each.model).second, "no device is listed twice");
  }
}

fuzz::texts seeds() {
  return fuzz::with_choices(
      2 * syntaxes, {"3,1,GPU-a2,-1,0\n1,0", "0-2,7", "NoDevFiles", "0.1,1.*,2\n\nlevel_zero:gpu;!*:1;opencl:cpu"});
}

const fuzz::target visibility_variables{"visibility_variables", check, seeds};

}  // namespace
