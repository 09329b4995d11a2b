// The field lists of the types in control messages that are defined outside the protocol.
#pragma once

#include <tuple>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail {

inline auto field_list(field_list_tag /*tag*/, exit_status& value) { return std::tie(value.code, value.signal); }

inline auto field_list(field_list_tag /*tag*/, event& value) { return std::tie(value.name, value.fields, value.time); }

inline auto field_list(field_list_tag /*tag*/, worker_status& value) {
  return std::tie(value.role, value.rank, value.host, value.pid, value.state, value.generation, value.commits,
                  value.silence, value.id, value.last_output, value.output_age, value.usage);
}
inline auto field_list(field_list_tag /*tag*/, worker_usage& value) {
  return std::tie(value.cpu_time, value.cpus, value.memory_bytes);
}

inline auto field_list(field_list_tag /*tag*/, node& value) {
  return std::tie(value.name, value.resources, value.labels, value.shared_devices, value.whole_devices);
}

inline auto field_list(field_list_tag /*tag*/, worker_device& value) {
  return std::tie(value.kind, value.index, value.ordinal, value.id);
}

inline auto field_list(field_list_tag /*tag*/, placed_bundle& value) { return std::tie(value.node, value.devices); }

inline auto field_list(field_list_tag /*tag*/, placement_status& value) {
  return std::tie(value.outcome, value.reason, value.bundles, value.state);
}

inline auto field_list(field_list_tag /*tag*/, placement_request& value) {
  return std::tie(value.bundles, value.strategy, value.selectors, value.name, value.detached, value.release_on_loss,
                  value.search_budget);
}

inline auto field_list(field_list_tag /*tag*/, slice_request& value) {
  return std::tie(value.generation, value.topology, value.slices, value.bundle, value.chips_per_host, value.name,
                  value.detached, value.release_on_loss);
}

inline auto field_list(field_list_tag /*tag*/, spans& value) { return std::tie(value.stages, value.calls); }

inline auto field_list(field_list_tag /*tag*/, stage_span& value) {
  return std::tie(value.name, value.begin, value.end);
}

inline auto field_list(field_list_tag /*tag*/, call_span& value) {
  call_signature& call = value.call;
  return std::tie(value.generation, value.context, value.tag, call.kind, call.element, call.reduction,
                  call.element_size, call.root, call.count, value.begin, value.end, value.lane, value.failed);
}

}  // namespace gangway::detail
