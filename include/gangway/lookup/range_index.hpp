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
#include <gangway/lookup/detail/search/kernel_avx2.hpp>
#include <gangway/lookup/detail/search/kernel_avx512.hpp>
#include <gangway/lookup/detail/search/kernel_neon.hpp>
#include <gangway/lookup/detail/search/kernel_scalar.hpp>
#include <gangway/lookup/detail/search/search_outputs.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

namespace detail {

/// Batches of this size use non-temporal stores: their first results would leave the cache before the last are found.
inline constexpr std::size_t min_streaming_batch = 1 << 21;

class offset_index;

template <class Id>
concept id_type = std::same_as<Id, std::int32_t> || std::same_as<Id, std::uint32_t> || std::same_as<Id, std::int64_t> ||
                  std::same_as<Id, std::uint64_t>;

}  // namespace detail

/// Finds which of several consecutive ranges holds an ID: a vectorized `std::upper_bound` over their ends. IDs are
/// integers of 32 or 64 bits.
///
/// Needs no library and no compiler flag. It is immutable, so any number of threads may search it.
template <detail::id_type Id>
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
    detail::check_output_size(ids.size(), ranges.size());
    search(ids, detail::range_output{ranges.data()}, [&](std::size_t i) { ranges[i] = find(ids[i]); });
  }

  bool contains(Id id) const { return static_cast<word>(id) < table_.limit; }

  /// The number of ranges.
  std::size_t size() const { return table_.ranges; }

  /// The end of the last range.
  Id limit() const { return static_cast<Id>(table_.limit); }

  simd kernel() const { return kernel_; }

 private:
  friend detail::offset_index;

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

  /// The kernel writes most of the results. `find_one(i)` handles the IDs that it leaves at either end, and throws for
  /// an invalid one.
  template <class Output, class FindOne>
  void search(std::span<const Id> ids, const Output& output, FindOne find_one) const {
    detail::search_batch<word, Output> batch{reinterpret_cast<const word*>(ids.data()), 0, ids.size(), output, false};
    if (ids.size() >= detail::min_streaming_batch) {
      // Advance to a 16-byte boundary, which takes at most three results.
      while (batch.first < 3 && !output.can_stream(batch.ids, batch.first)) find_one(batch.first++);
      batch.streaming = output.can_stream(batch.ids, batch.first);
    }
    for (std::size_t i = run_kernel(batch); i < ids.size(); ++i) find_one(i);
  }

  template <class Output>
  std::size_t run_kernel(const detail::search_batch<word, Output>& batch) const {
#if defined(__x86_64__)
    if (kernel_ == simd::avx512) return detail::search_avx512(table_, batch);
    if (kernel_ == simd::avx2) return detail::search_avx2(table_, batch);
#elif defined(__aarch64__)
    if (kernel_ == simd::neon) return detail::search_neon(table_, batch);
#endif
    return detail::search_scalar(table_, batch);
  }

  detail::search_table<word> table_;
  simd kernel_;
};

}  // namespace gangway
