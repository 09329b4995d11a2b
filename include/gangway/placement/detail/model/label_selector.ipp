#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>

namespace gangway::detail::placing {

/// An implicit label of every node, whose value is the node's name.
inline constexpr std::string_view node_label = "gangway/node-id";

inline constexpr std::string_view label_rule =
    "a key or value has up to 63 letters, digits and -_. and starts and ends with a letter or digit";

inline bool is_alphanumeric(char c) { return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

inline bool is_label_word(std::string_view text, std::size_t longest = 63) {
  const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return !text.empty() && text.size() <= longest && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, is_allowed);
}

inline bool is_label_key(std::string_view key) {
  const auto slash = key.find('/');
  if (slash == std::string_view::npos) return is_label_word(key);
  const auto prefix = key.substr(0, slash);
  return is_label_word(prefix, 253) && prefix.find('_') == std::string_view::npos &&
         prefix.find("..") == std::string_view::npos && is_label_word(key.substr(slash + 1));
}

inline bool is_label_value(std::string_view value) { return value.empty() || is_label_word(value); }

GANGWAY_INLINE void validate_labels(const node& host) {
  for (const auto& [key, value] : host.labels) {
    if (is_label_key(key) && is_label_value(value)) continue;
    fail(errc::invalid_argument, "node {} has the invalid label {}={}: {}", excerpt(host.name), excerpt(key),
         excerpt(value), label_rule);
  }
}

GANGWAY_INLINE label_selector::label_selector(const label_map& given, std::string_view requester) {
  for (const auto& [key, text] : given) {
    const condition& added = conditions_.emplace_back(parse(key, trim(text)));
    const auto is_valid = [&](const std::string& value) { return key == node_label || is_label_value(value); };
    if (!is_label_key(key) || added.values.empty() || !std::ranges::all_of(added.values, is_valid)) {
      fail(errc::invalid_argument, "{} has the invalid selector {}={}: write v, !v, in(a,b) or !in(a,b), where {}",
           requester, excerpt(key), excerpt(text), label_rule);
    }
    text_ += fmt::format("{}{}={}", text_.empty() ? "" : ", ", key, text);
  }
}

GANGWAY_INLINE bool label_selector::accepts(const node& candidate) const {
  return std::ranges::all_of(conditions_, [&](const condition& each) {
    const std::string* value = value_of(candidate, each.key);
    return (value != nullptr && std::ranges::find(each.values, *value) != each.values.end()) != each.is_negated;
  });
}

GANGWAY_INLINE label_selector::condition label_selector::parse(const std::string& key, std::string_view text) {
  condition parsed{key, text.starts_with('!')};
  text.remove_prefix(parsed.is_negated ? 1 : 0);
  if (lower_case(text.substr(0, 3)) != "in(" || !text.ends_with(')')) {
    parsed.values.emplace_back(text);
    return parsed;
  }
  for (const auto word : words_of(text.substr(3, text.size() - 4), ",")) parsed.values.emplace_back(trim(word));
  return parsed;
}

GANGWAY_INLINE const std::string* label_selector::value_of(const node& candidate, const std::string& key) {
  if (key == node_label) return &candidate.name;
  const auto found = candidate.labels.find(key);
  return found == candidate.labels.end() ? nullptr : &found->second;
}

}  // namespace gangway::detail::placing
