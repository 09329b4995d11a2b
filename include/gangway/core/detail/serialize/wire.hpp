#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

static_assert(std::endian::native == std::endian::little, "values travel as they lie in memory");

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span{text}); }

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A value that can travel as its bytes. Pointers and views cannot.
template <class T>
concept plain_value = std::is_trivially_copyable_v<T> && !std::is_convertible_v<T, std::string_view>;

/// Appends values to a message: plain ones as they lie in memory, text behind its 64-bit length.
class wire_writer {
 public:
  template <plain_value T>
  wire_writer& put(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  wire_writer& put(std::string_view text) {
    put(std::uint64_t{text.size()});
    bytes_.append(text);
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Takes back what a `wire_writer` put. Reading past the end is a protocol error.
class wire_reader {
 public:
  explicit wire_reader(std::string_view bytes) : rest_{bytes} {}

  template <plain_value T>
  T take() {
    T value;
    const std::string_view bytes = take_bytes(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
  std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }

  bool empty() const { return rest_.empty(); }

 private:
  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) fail(errc::protocol, "a message ends {} bytes early", count - rest_.size());
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace gangway::detail
