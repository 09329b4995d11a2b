#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/detail/number_list.hpp>

// What each visibility variable says, whatever the host has. Numbers come out without leading zeros.
namespace gangway::detail::probing {

using names = std::vector<std::string>;

/// A variable that is set.
struct setting {
  std::string variable;
  std::string content;

  std::string describe() const { return fmt::format("{}={}", variable, excerpt(content)); }
  bool hides_all() const { return trim(content).empty() || trim(content) == "NoDevFiles"; }
  [[noreturn]] void refuse(std::string_view reason) const { fail(errc::bad_input, "{} {}", describe(), reason); }
};

inline bool is_uuid(std::string_view name) { return name.starts_with("GPU-") || name.starts_with("MIG-"); }

names plain_names(const setting& given);

/// CUDA, ROCr and HIP: indices and UUIDs, up to the first entry that is neither.
names gpu_names(const setting& given);

names index_names(const setting& given, bool ascending);

names range_names(const setting& given);

names tile_names(const setting& given);

/// `ONEAPI_DEVICE_SELECTOR`, as far as it concerns Level Zero's `count` GPUs.
names selector_names(const setting& given, std::size_t count);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/variable_grammar.ipp>
#endif
