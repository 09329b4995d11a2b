#include <cstdio>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/placement/detail/placement_file.hpp>
#include <gangway/placement/place.hpp>

#include "place_command.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::json_string;

const char* name_of(gw::placement_outcome outcome) {
  if (outcome == gw::placement_outcome::placed) return "placed";
  return outcome == gw::placement_outcome::never ? "never" : "budget_spent";
}

std::string as_json(const gw::placement& answer) {
  const std::string head = fmt::format(R"("placed": {}, "outcome": "{}")", answer.placed(), name_of(answer.outcome));
  if (!answer.placed()) return fmt::format("{{{}, \"reason\": {}}}\n", head, json_string(answer.reason));
  std::vector<std::string> nodes;
  std::vector<std::string> devices;
  for (const gw::placed_bundle& bundle : answer.bundles) {
    std::vector<std::string> kinds;
    kinds.reserve(bundle.devices.size());
    for (const auto& [kind, indices] : bundle.devices)
      kinds.push_back(fmt::format("{}: {}", json_string(kind), indices));
    nodes.push_back(json_string(bundle.node));
    devices.push_back(fmt::format("{{{}}}", fmt::join(kinds, ", ")));
  }
  return fmt::format("{{{}, \"bundle_nodes\": [{}], \"bundle_devices\": [{}]}}\n", head, fmt::join(nodes, ", "),
                     fmt::join(devices, ", "));
}

std::string as_text(const gw::placement& answer) {
  if (!answer.placed()) return fmt::format("not placed: {}\n", answer.reason);
  std::string text;
  for (std::size_t at = 0; at < answer.bundles.size(); ++at) {
    text += fmt::format("bundle {}: {}", at, answer.bundles[at].node);
    for (const auto& [kind, indices] : answer.bundles[at].devices) {
      text += fmt::format(", {} {}", kind, fmt::join(indices, ","));
    }
    text += '\n';
  }
  return text;
}

gw::placement place_file(const std::string& file) {
  try {
    const gw::detail::placing::placement_file given{gw::detail::json_value::load(file)};
    return gw::place(given.nodes, given.request);
  } catch (const gw::error& mistake) {
    if (mistake.code() != gw::errc::invalid_argument) throw;
    gw::detail::fail(gw::errc::bad_input, "{}: {}", file, mistake.what());
  }
}

}  // namespace

int place_command::run() const {
  const gw::placement answer = place_file(file);
  const std::string text = json ? as_json(answer) : as_text(answer);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    gw::detail::fail_system("cannot write the standard output");
  }
  return 0;
}

}  // namespace cli
