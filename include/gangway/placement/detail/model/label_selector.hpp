#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/node.hpp>

namespace gangway::detail::placing {

/// Every node has this label, with its name.
inline constexpr std::string_view node_label = "gangway/node-id";

inline bool is_alphanumeric(char c) { return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

bool is_label_word(std::string_view text, std::size_t longest = 63);

bool is_label_key(std::string_view key);

inline bool is_label_value(std::string_view value) { return value.empty() || is_label_word(value); }

inline constexpr std::string_view label_rule =
    "a label has up to 63 letters, digits and -_. with a letter or digit at each end";

/// Conditions on a node's labels, all of which must hold.
class selector {
 public:
  /// `asker` names it in errors.
  selector(const label_map& given, std::string_view asker);

  bool accepts(const node& candidate) const;

  bool empty() const { return conditions_.empty(); }
  const std::string& text() const { return text_; }

 private:
  struct condition {
    std::string key;
    bool is_negated = false;
    std::vector<std::string> values;
  };

  static condition parse(const std::string& key, std::string_view text);

  static const std::string* value_of(const node& candidate, const std::string& key);

  std::vector<condition> conditions_;
  std::string text_;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/label_selector.ipp>
#endif
