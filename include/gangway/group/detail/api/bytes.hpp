#pragma once

#include <cstddef>
#include <span>

namespace gangway::detail {

/// Below the typed layer, a group works on untyped buffers.
using bytes = std::span<std::byte>;
using const_bytes = std::span<const std::byte>;

template <class T>
const_bytes object_bytes(const T& object) {
  return std::as_bytes(std::span{&object, 1});
}

template <class T>
bytes writable_bytes(T& object) {
  return std::as_writable_bytes(std::span{&object, 1});
}

}  // namespace gangway::detail
