#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/node.hpp>

namespace gangway::detail::placing {

/// Throws `errc::invalid_argument` unless the node's labels have Kubernetes' syntax.
void validate_labels(const node& host);

/// Conditions on a node's labels, all of which must hold.
class label_selector {
 public:
  /// `requester` is the subject of error messages.
  label_selector(const label_map& given, std::string_view requester);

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
