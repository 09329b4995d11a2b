#pragma once

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/event_json.hpp>

namespace gangway {

GANGWAY_INLINE std::string to_json(const event& what) {
  const std::chrono::duration<double> seconds = what.time.time_since_epoch();
  detail::json_object line;
  line.add("time", detail::json_text{fmt::format("{:.6f}", seconds.count())}).add("event", what.name);
  for (const auto& field : what.fields) {
    std::visit([&](const auto& held) { line.add(field.first, held); }, field.second);
  }
  return line.json;
}

}  // namespace gangway
