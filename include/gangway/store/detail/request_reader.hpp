#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

/// Reads a request that may not have arrived whole. Past its end, fields are empty and `whole()` is false.
class request_reader {
 public:
  explicit request_reader(std::string_view bytes) : rest_{bytes} {}

  template <class T>
  T number() {
    const auto bytes = take(sizeof(T));
    return whole_ ? wire_reader{bytes}.take<T>() : T{};
  }
  std::string_view key() { return take(length(longest_store_key)); }
  std::string_view value() { return take(length(longest_store_value)); }
  std::vector<std::string_view> keys() {
    std::vector<std::string_view> all;
    for (auto left = length(store_protocol::most_keys); left > 0 && whole_; --left) all.push_back(key());
    return all;
  }
  std::vector<std::pair<std::string_view, std::string_view>> entries() {
    std::vector<std::pair<std::string_view, std::string_view>> all;
    for (auto left = length(store_protocol::most_keys); left > 0 && whole_; --left) {
      const auto name = key();
      all.emplace_back(name, value());
    }
    return all;
  }

  bool whole() const { return whole_; }
  std::string_view rest() const { return rest_; }

 private:
  std::uint64_t length(std::uint64_t limit) {
    const auto declared = number<std::uint64_t>();
    if (declared > limit) fail(errc::protocol, "a store request declares {} where {} is the limit", declared, limit);
    return declared;
  }

  std::string_view take(std::size_t count) {
    declared_ += whole_ ? count : 0;
    if (declared_ > store_protocol::longest_request) {
      fail(errc::protocol, "a store request is over the limit of {} bytes", store_protocol::longest_request);
    }
    whole_ = whole_ && count <= rest_.size();
    if (!whole_) return {};
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
  std::size_t declared_ = 0;
  bool whole_ = true;
};

}  // namespace gangway::detail
