#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/search/search_outputs.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway::detail {

/// Renumbers IDs by adding to each the offset of its range. Sums wrap modulo 2^64, which allows negative offsets.
class offset_index {
 public:
  offset_index() = default;

  /// There is one offset for each end.
  offset_index(std::span<const std::int64_t> ends, std::vector<std::uint64_t> offsets, simd kernel = best_simd())
      : ranges_{ends, kernel}, offsets_{std::move(offsets)} {}

  const range_index<std::int64_t>& ranges() const { return ranges_; }

  std::int64_t renumber(std::int64_t id) const { return renumber(id, ranges_.find(id)); }
  std::int64_t renumber(std::int64_t id, std::uint32_t range) const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(id) + offsets_[range]);
  }

  /// `out` may be `ids` itself.
  void renumber(std::span<const std::int64_t> ids, std::span<std::int64_t> out) const {
    check_output_size(ids.size(), out.size());
    ranges_.search(ids, sums_into(out), [&](std::size_t i) { out[i] = renumber(ids[i]); });
  }

  /// For offsets that encode a type above their low `id_bits`. See `typed_output` and `range_index::search`.
  template <class FindOne>
  void split(std::span<const std::int64_t> ids, int id_bits, std::uint64_t limit, std::span<std::uint32_t> types,
             std::span<std::int64_t> typed_ids, FindOne find_one) const {
    ranges_.search(ids, typed_output{sums_into(typed_ids), types.data(), limit, id_bits}, find_one);
  }

 private:
  sum_output sums_into(std::span<std::int64_t> out) const {
    return {offsets_.data(), reinterpret_cast<std::uint64_t*>(out.data())};
  }

  range_index<std::int64_t> ranges_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace gangway::detail
