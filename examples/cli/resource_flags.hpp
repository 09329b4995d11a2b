#pragma once

#include <cmath>
#include <map>
#include <string>
#include <string_view>

#include <gangway/core/detail/text.hpp>

#include "flags.hpp"

namespace cli {

/// A flag that takes `NAME=N,...`, and may be repeated.
inline CLI::Option* add_resources_flag(CLI::App& flags, const std::string& flag, std::map<std::string, double>& amounts,
                                       const std::string& help) {
  using gangway::detail::trim;
  const auto add_entry = [flag, &amounts](std::string_view entry) {
    const auto equals = entry.find('=');
    const std::string name{trim(entry.substr(0, equals))};
    const double amount = gangway::detail::parse_number(trim(entry.substr(equals + 1))).value_or(-1);
    if (equals == std::string_view::npos || name.empty() || std::signbit(amount)) {
      throw CLI::ValidationError{flag, gangway::detail::excerpt(entry) + " is not NAME=N with an N of 0 or more"};
    }
    if (!amounts.emplace(name, amount).second) throw CLI::ValidationError{flag, name + " comes twice"};
  };
  const auto add_list = [add_entry](const std::string& list) {
    for (const auto entry : gangway::detail::words_of(list, ",")) add_entry(entry);
  };
  return flags.add_option_function<std::string>(flag, add_list, help)->type_name("NAME=N,...")->trigger_on_parse();
}

}  // namespace cli
