#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/store/detail/request_reader.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::string_view> request_reader::keys() {
  std::vector<std::string_view> all;
  for (auto left = length(store_protocol::max_keys); left > 0 && complete_; --left) all.push_back(key());
  return all;
}

GANGWAY_INLINE std::vector<std::pair<std::string_view, std::string_view>> request_reader::entries() {
  std::vector<std::pair<std::string_view, std::string_view>> all;
  for (auto left = length(store_protocol::max_keys); left > 0 && complete_; --left) {
    const auto name = key();
    all.emplace_back(name, value());
  }
  return all;
}

GANGWAY_INLINE std::uint64_t request_reader::length(std::uint64_t limit) {
  const auto declared = number<std::uint64_t>();
  if (declared > limit)
    fail(errc::protocol, "a store request declares a length of {}, over the limit of {}", declared, limit);
  return declared;
}

GANGWAY_INLINE std::string_view request_reader::take(std::size_t count) {
  declared_ += complete_ ? count : 0;
  if (declared_ > store_protocol::max_request_bytes) {
    fail(errc::protocol, "a store request is over the limit of {} bytes", store_protocol::max_request_bytes);
  }
  complete_ = complete_ && count <= rest_.size();
  if (!complete_) return {};
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

}  // namespace gangway::detail
