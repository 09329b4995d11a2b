#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

/// Parses a store request that may be incomplete. Past the end, fields are empty and `complete()` is false.
class request_reader {
 public:
  explicit request_reader(std::string_view bytes) : rest_{bytes} {}

  template <class T>
  T number() {
    const auto bytes = take(sizeof(T));
    return complete_ ? wire_reader{bytes}.take<T>() : T{};
  }
  std::string_view key() { return take(length(max_store_key_bytes)); }
  std::string_view value() { return take(length(max_store_value_bytes)); }
  std::vector<std::string_view> keys();
  std::vector<std::pair<std::string_view, std::string_view>> entries();

  bool complete() const { return complete_; }
  std::string_view rest() const { return rest_; }

 private:
  std::uint64_t length(std::uint64_t limit);

  std::string_view take(std::size_t count);

  std::string_view rest_;
  std::size_t declared_ = 0;
  bool complete_ = true;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/request_reader.ipp>
#endif
