#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE bool is_label_word(std::string_view text, std::size_t longest) {
  const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return !text.empty() && text.size() <= longest && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, is_allowed);
}

GANGWAY_INLINE bool is_label_key(std::string_view key) {
  const auto slash = key.find('/');
  if (slash == std::string_view::npos) return is_label_word(key);
  const auto prefix = key.substr(0, slash);
  return is_label_word(prefix, 253) && prefix.find('_') == std::string_view::npos &&
         prefix.find("..") == std::string_view::npos && is_label_word(key.substr(slash + 1));
}

GANGWAY_INLINE selector::selector(const label_map& given, std::string_view asker) {
  for (const auto& [key, text] : given) {
    const condition& added = conditions_.emplace_back(parse(key, trim(text)));
    const auto is_valid = [&](const std::string& value) { return key == node_label || is_label_value(value); };
    if (!is_label_key(key) || added.values.empty() || !std::ranges::all_of(added.values, is_valid)) {
      fail(errc::invalid_argument, "{} selects {} as {}: write v, !v, in(a,b) or !in(a,b), where {}", asker,
           excerpt(key), excerpt(text), label_rule);
    }
    text_ += fmt::format("{}{}={}", text_.empty() ? "" : ", ", key, text);
  }
}

GANGWAY_INLINE bool selector::accepts(const node& candidate) const {
  return std::ranges::all_of(conditions_, [&](const condition& each) {
    const std::string* value = value_of(candidate, each.key);
    return (value != nullptr && std::ranges::find(each.values, *value) != each.values.end()) != each.is_negated;
  });
}

GANGWAY_INLINE selector::condition selector::parse(const std::string& key, std::string_view text) {
  condition parsed{key, text.starts_with('!')};
  text.remove_prefix(parsed.is_negated ? 1 : 0);
  if (lower_case(text.substr(0, 3)) != "in(" || !text.ends_with(')')) {
    parsed.values.emplace_back(text);
    return parsed;
  }
  for (const auto word : words_of(text.substr(3, text.size() - 4), ",")) parsed.values.emplace_back(trim(word));
  return parsed;
}

GANGWAY_INLINE const std::string* selector::value_of(const node& candidate, const std::string& key) {
  if (key == node_label) return &candidate.name;
  const auto found = candidate.labels.find(key);
  return found == candidate.labels.end() ? nullptr : &found->second;
}

}  // namespace gangway::detail::placing
