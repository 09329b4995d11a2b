#include <string>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/placement/detail/placement_file.hpp>
#include <gangway/placement/place.hpp>

#include "place_command.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::json_array;
using gw::detail::json_object;

const char* name_of(gw::placement_outcome outcome) {
  if (outcome == gw::placement_outcome::placed) return "placed";
  return outcome == gw::placement_outcome::never ? "never" : "budget_spent";
}

std::string as_json(const gw::placement& answer) {
  json_object all;
  all.add("placed", answer.placed()).add("outcome", name_of(answer.outcome));
  if (!answer.placed()) return all.add("reason", answer.reason).json + '\n';
  all.add("bundle_nodes", json_array(answer.bundles, &gw::placed_bundle::node));
  return all.add("bundle_devices", json_array(answer.bundles, &gw::placed_bundle::devices)).json + '\n';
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
  gw::detail::write_file("-", json ? as_json(answer) : as_text(answer));
  return 0;
}

}  // namespace cli
