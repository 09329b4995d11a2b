#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>

#include <gangway/core/detail/copy.hpp>
#include <gangway/group/detail/api/bytes.hpp>
#include <gangway/group/reductions.hpp>

namespace gangway::detail {

/// A type-erased reduction, which works on bytes of any alignment.
class reducer {
 public:
  reducer() = default;

  template <class T, class Reduction>
  static reducer of(const Reduction& reduction) {
    reducer made;
    made.element_size_ = sizeof(T);
    if constexpr (std::is_empty_v<Reduction> && std::is_default_constructible_v<Reduction>) {
      made.combine_ = [](const void*, std::byte* into, const std::byte* from, std::size_t size) {
        combine_all<T>(Reduction{}, into, from, size / sizeof(T));
      };
    } else {
      made.state_ = std::make_shared<Reduction>(reduction);
      made.combine_ = [](const void* state, std::byte* into, const std::byte* from, std::size_t size) {
        combine_all<T>(*static_cast<const Reduction*>(state), into, from, size / sizeof(T));
      };
    }
#if defined(__x86_64__)
    if constexpr (std::is_arithmetic_v<T> && kind_of_reduction<Reduction> != reduction_kind::custom) {
      if (__builtin_cpu_supports("avx2") != 0) made.combine_into_both_ = combine_into_both_avx2<T, Reduction>;
    }
#endif
    return made;
  }

  std::size_t element_size() const { return element_size_; }

  /// `into[i] = reduction(into[i], from[i])` for each whole element of `from`. They must not overlap.
  void combine(std::byte* into, const_bytes from) const { combine_(state_.get(), into, from.data(), from.size()); }

  /// Like `combine`, but stores the result in both buffers.
  void combine_into_both(std::byte* first, bytes second) const {
    if (combine_into_both_ != nullptr) return combine_into_both_(first, second.data(), second.size());
    combine(first, second);
    copy_bytes({first, second.size()}, second.data());
  }

 private:
  template <class T>
  static T load(const std::byte* from) {
    if constexpr (std::is_trivially_default_constructible_v<T> && !std::is_const_v<T>) {
      T value;
      std::memcpy(static_cast<void*>(&value), from, sizeof(T));
      return value;
    } else {
      std::array<std::byte, sizeof(T)> raw;
      std::memcpy(raw.data(), from, sizeof(T));
      return std::bit_cast<T>(raw);
    }
  }

  /// If `from` is not const, the result is stored there too.
  template <class T, class Reduction, class Byte>
  static void combine_all(const Reduction& reduction, std::byte* __restrict into, Byte* __restrict from,
                          std::size_t count) {
    const auto combine_at = [&](std::size_t index) {
      const T result = reduction(load<T>(into + index * sizeof(T)), load<T>(from + index * sizeof(T)));
      std::memcpy(into + index * sizeof(T), &result, sizeof(T));
      if constexpr (!std::is_const_v<Byte>) std::memcpy(from + index * sizeof(T), &result, sizeof(T));
    };
    // At -O2, g++ vectorizes only loops with a constant trip count.
    constexpr std::size_t block = 32;
    std::size_t done = 0;
    for (; done + block <= count; done += block) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
      for (std::size_t index = 0; index < block; ++index) combine_at(done + index);
    }
    for (; done < count; ++done) combine_at(done);
  }

#if defined(__x86_64__)
  template <class T, class Reduction>
  [[gnu::target("avx2"), gnu::flatten]] static void combine_into_both_avx2(std::byte* __restrict first,
                                                                           std::byte* __restrict second,
                                                                           std::size_t size) {
    combine_all<T>(Reduction{}, first, second, size / sizeof(T));
  }
#endif

  void (*combine_)(const void* state, std::byte* into, const std::byte* from, std::size_t size) = nullptr;
  /// Set only where a single pass is known to be faster than a reduction and a copy.
  void (*combine_into_both_)(std::byte* first, std::byte* second, std::size_t size) = nullptr;
  std::shared_ptr<const void> state_;
  std::size_t element_size_ = 1;
};

}  // namespace gangway::detail
