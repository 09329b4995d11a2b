#pragma once

#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/received.hpp>

namespace gangway::detail {

GANGWAY_INLINE const char* name_of(call_kind kind) {
  static constexpr auto names = std::to_array({"no call",
                                               "send",
                                               "receive",
                                               "sendrecv",
                                               "probe",
                                               "join",
                                               "split",
                                               "barrier",
                                               "allreduce",
                                               "allgather",
                                               "allgather_uneven",
                                               "all_to_all",
                                               "all_to_all_uneven",
                                               "reduce_scatter",
                                               "reduce_scatter_uneven",
                                               "scan",
                                               "commit",
                                               "broadcast",
                                               "reduce",
                                               "gather",
                                               "gather_uneven",
                                               "scatter",
                                               "scatter_uneven"});
  return name_among(names, kind);
}

inline std::string element_name(const call_signature& call) {
  if (call.element == element_kind::byte) return "byte";
  if (call.element == element_kind::widened_half) return "float16";
  if (call.element == element_kind::other) return fmt::format("{}-byte object", call.element_size);
  static constexpr auto names = std::to_array({"", "", "int", "uint", "float", "bfloat"});
  return fmt::format("{}{}", name_among(names, call.element), call.element_size * 8);
}

[[gnu::noinline]] GANGWAY_INLINE std::string describe(const call_signature& call) {
  static constexpr auto reductions =
      std::to_array({"", "sum", "product", "min", "max", "bit_and", "bit_or", "bit_xor", "custom reduction", "avg"});
  std::string text = name_of(call.kind);
  if (call.element == element_kind::none || call.kind == call_kind::commit) return text;
  const bool counted = call.count > 0 || !text.ends_with("uneven");
  text += fmt::format("({}{}", counted ? fmt::format("{} x ", call.count) : "", element_name(call));
  if (call.reduction != reduction_kind::none) text += fmt::format(", {}", name_among(reductions, call.reduction));
  if (call.rooted()) text += fmt::format(", root {}", call.root);
  return text + ')';
}

GANGWAY_INLINE std::string describe_tag(std::uint32_t tag) {
  return static_cast<int>(tag) == any_tag ? "any tag" : fmt::format("tag {}", static_cast<int>(tag));
}

}  // namespace gangway::detail
