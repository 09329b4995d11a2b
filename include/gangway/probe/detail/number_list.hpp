// Parses lists of numbers and ranges such as "0-3,8", as in Linux CPU lists.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail::probing {

/// Empty unless the text is a number in [0, `limit`).
std::optional<int> number_below(int limit, std::string_view text);

/// Empty if an entry is malformed, descending or not below `limit`, or if there are more than `limit` numbers.
std::optional<std::vector<int>> expand_ranges(std::string_view text, int limit);

/// The CPUs of a list, ascending. Empty if it is malformed.
std::vector<int> parse_cpu_list(std::string_view list);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/number_list.ipp>
#endif
