#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/inventory.hpp>

// Lists such as "0-3,8".
namespace gangway::detail::probing {

/// Nothing, unless the text is a number from 0 to below `limit`.
std::optional<int> number_below(int limit, std::string_view text);

/// Nothing if an entry is malformed, runs backwards or reaches `limit`, or if there are more numbers than that.
std::optional<std::vector<int>> expand_ranges(std::string_view text, int limit);

inline std::string as_ranges(const std::vector<int>& ascending) { return format_ranges(ascending); }

/// Empty if the text is no such list.
std::vector<int> cpus_in(std::string_view list);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/number_list.ipp>
#endif
