#pragma once

#include <gangway/store/detail/request_reader.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::string_view> request_reader::keys() {
  std::vector<std::string_view> all;
  for (auto left = length(store_protocol::most_keys); left > 0 && whole_; --left) all.push_back(key());
  return all;
}

GANGWAY_INLINE std::vector<std::pair<std::string_view, std::string_view>> request_reader::entries() {
  std::vector<std::pair<std::string_view, std::string_view>> all;
  for (auto left = length(store_protocol::most_keys); left > 0 && whole_; --left) {
    const auto name = key();
    all.emplace_back(name, value());
  }
  return all;
}

GANGWAY_INLINE std::uint64_t request_reader::length(std::uint64_t limit) {
  const auto declared = number<std::uint64_t>();
  if (declared > limit) fail(errc::protocol, "a store request declares {} where {} is the limit", declared, limit);
  return declared;
}

GANGWAY_INLINE std::string_view request_reader::take(std::size_t count) {
  declared_ += whole_ ? count : 0;
  if (declared_ > store_protocol::longest_request) {
    fail(errc::protocol, "a store request is over the limit of {} bytes", store_protocol::longest_request);
  }
  whole_ = whole_ && count <= rest_.size();
  if (!whole_) return {};
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

}  // namespace gangway::detail
