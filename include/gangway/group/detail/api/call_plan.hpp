#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gangway/group/detail/api/bytes.hpp>
#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/api/reducer.hpp>

namespace gangway::detail {

class task;
class collective_context;

/// A type-erased vector, which an uneven collective resizes once it knows how much data is coming.
struct resizable_vector {
  void* values = nullptr;
  /// One step of resizing to `total` elements: makes sure that the first `count` exist. Returns the vector's bytes.
  bytes (*grow)(void* values, std::size_t count, std::size_t total) = nullptr;
  std::vector<std::size_t>* offsets = nullptr;

  template <class T>
  static resizable_vector of(std::vector<T>& values, std::vector<std::size_t>* offsets = nullptr) {
    const auto grow_typed = [](void* erased, std::size_t count, std::size_t total) {
      auto& typed = *static_cast<std::vector<T>*>(erased);
      if (total > typed.capacity()) typed.clear();
      typed.reserve(total);
      if (count > typed.size() || count == total) typed.resize(count);
      return std::as_writable_bytes(std::span{typed});
    };
    return {&values, grow_typed, offsets};
  }
};

/// The arguments of any call, as bytes. `counts` is valid only until the algorithm first suspends.
struct call_arguments {
  const_bytes input;
  bytes output;
  /// The root of a collective, or the peer of a receive or a probe.
  int rank = 0;
  /// The peer of a send.
  int to = 0;
  std::span<const std::size_t> counts;
  resizable_vector resizable;
};

/// Starts a call. Returns its coroutine, or an empty task if the call needs none.
using algorithm = task (*)(collective_context, call_arguments);

/// A call on a group with its types erased: all that the typed layer passes to the runtime.
struct call_plan {
  call_signature signature;
  algorithm start;
  call_arguments args;
  reducer reduction;
  int send_tag = 0;
  int receive_tag = 0;
};

}  // namespace gangway::detail
