// simdjson reads JSON, but the search for the line of an error is ours.
#include <gangway/core/detail/json/error_line.hpp>

#include "target.hpp"

namespace {

void check(std::string_view input) {
  const auto line = gangway::detail::line_of_json_error(simdjson::padded_string{input});
  fuzz::require(!line || (*line >= 1 && *line <= 1 + std::ranges::count(input, '\n')), "the line is in the text");
}

fuzz::texts seeds() {
  return {"{\n\"a\": [1, 2.5e3, true, null],\n\"b\": {\"c\": \"\\u00e9\"},\n}\n", "[\n1\n2]", "{\"a\":\n[{}, nul"};
}

const fuzz::target json_errors{"json_errors", check, seeds};

}  // namespace
