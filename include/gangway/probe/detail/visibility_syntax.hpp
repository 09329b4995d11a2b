// Parsers for each vendor's visibility variable. They check syntax only, and strip leading zeros from numbers.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>

namespace gangway::detail::probing {

using device_names = std::vector<std::string>;

/// A visibility variable and its value.
struct visibility_variable {
  std::string variable;
  std::string content;

  std::string describe() const { return fmt::format("{}={}", variable, excerpt(content)); }
  bool hides_all() const { return trim(content).empty() || trim(content) == "NoDevFiles"; }
  [[noreturn]] void reject(std::string_view reason) const { fail(errc::bad_input, "{} {}", describe(), reason); }
};

inline bool is_uuid(std::string_view name) { return name.starts_with("GPU-") || name.starts_with("MIG-"); }

/// Any comma-separated IDs.
device_names parse_id_list(const visibility_variable& given);

/// CUDA and HIP: indices and UUIDs, up to the first entry that is neither.
device_names parse_gpu_list(const visibility_variable& given);

/// ROCr: the same, but a UUID may be in any letter case.
device_names parse_rocr_list(const visibility_variable& given);

/// TPU, Gaudi and Ascend: comma-separated numbers.
device_names parse_index_list(const visibility_variable& given, bool ascending);

/// Neuron: numbers and ranges, such as "0-3,8".
device_names parse_range_list(const visibility_variable& given);

/// `ZE_AFFINITY_MASK`: devices and tiles, such as "0,1.0".
device_names parse_tile_list(const visibility_variable& given);

/// `ONEAPI_DEVICE_SELECTOR`: which of the `count` Level Zero GPUs it selects. Other backends are ignored.
device_names parse_oneapi_selector(const visibility_variable& given, std::size_t count);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/visibility_syntax.ipp>
#endif
