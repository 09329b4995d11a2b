#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <gangway/core/error.hpp>
#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/kernel_avx2.hpp>
#include <gangway/lookup/detail/kernel_avx512.hpp>
#include <gangway/lookup/detail/kernel_neon.hpp>
#include <gangway/lookup/detail/kernel_scalar.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

template <class Id>
concept id_type = std::same_as<Id, std::int32_t> || std::same_as<Id, std::uint32_t> || std::same_as<Id, std::int64_t> ||
                  std::same_as<Id, std::uint64_t>;

/// Finds which of a row of consecutive ranges holds an ID: `std::upper_bound` over their ends, vectorised.
///
/// Needs no library and no compiler flag. It never changes once built, so any number of threads may search it.
template <id_type Id>
class range_index {
 public:
  /// Range `i` is `[ends[i - 1], ends[i])`, and the first starts at 0. Ranges may be empty. The ends are copied.
  explicit range_index(std::span<const Id> ends = {}, simd kernel = best_simd())
      : table_{checked(ends)}, kernel_{kernel} {
    if (!supported(kernel)) {
      throw error{errc::unsupported, "this processor cannot run the " + std::string{name_of(kernel)} + " kernel"};
    }
  }

  /// The range that holds `id`. Throws `errc::out_of_range` if none does.
  std::uint32_t find(Id id) const {
    if (!contains(id)) detail::fail_out_of_range("ID", id, limit());
    return table_.find(static_cast<word>(id));
  }

  /// The same for each ID, several times as fast. The error names the first ID that is out of range.
  void find(std::span<const Id> ids, std::span<std::uint32_t> ranges) const {
    detail::check_room(ids.size(), ranges.size());
    const std::size_t done = run_kernel(reinterpret_cast<const word*>(ids.data()), ids.size(), ranges.data());
    for (std::size_t i = done; i < ids.size(); ++i) ranges[i] = find(ids[i]);
  }

  bool contains(Id id) const { return static_cast<word>(id) < table_.limit; }

  /// The number of ranges.
  std::size_t size() const { return table_.ranges; }

  /// The end of the last range.
  Id limit() const { return static_cast<Id>(table_.limit); }

  simd kernel() const { return kernel_; }

 private:
  /// Read as unsigned, a negative ID is past every end, so one comparison checks both bounds.
  using word = std::make_unsigned_t<Id>;

  static std::vector<word> checked(std::span<const Id> ends) {
    // A gather takes signed 32-bit indexes.
    if (ends.size() > INT32_MAX) throw error{errc::invalid_argument, "an index holds at most 2^31 - 1 ranges"};
    Id begin = 0;
    for (std::size_t i = 0; i < ends.size(); begin = ends[i++]) {
      if (ends[i] >= begin) continue;
      throw error{errc::invalid_argument, "range " + std::to_string(i) + " ends at " + std::to_string(ends[i]) +
                                              ", before its start at " + std::to_string(begin)};
    }
    return {ends.begin(), ends.end()};
  }

  std::size_t run_kernel(const word* ids, std::size_t count, std::uint32_t* ranges) const {
#if defined(GANGWAY_DETAIL_TARGET)
    if (kernel_ == simd::avx512) return detail::search_avx512(table_, ids, count, ranges);
    if (kernel_ == simd::avx2) return detail::search_avx2(table_, ids, count, ranges);
#elif defined(__aarch64__)
    if (kernel_ == simd::neon) return detail::search_neon(table_, ids, count, ranges);
#endif
    return detail::search_scalar(table_, ids, count, ranges);
  }

  detail::search_table<word> table_;
  simd kernel_;
};

}  // namespace gangway
