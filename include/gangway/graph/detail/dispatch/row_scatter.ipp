#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include <gangway/graph/detail/dispatch/row_scatter.hpp>

namespace gangway::detail {

/// Copies the rows that `entries` name from `block`, which begins with row `first`.
template <std::size_t FixedBytes>
void gather_rows(const char* block, std::uint64_t first, const std::uint64_t* rows,
                 std::span<const std::uint32_t> entries, std::size_t row_bytes, char* out) {
  const std::size_t bytes = FixedBytes == 0 ? row_bytes : FixedBytes;
  for (const std::uint32_t entry : entries) {
    std::memcpy(out, block + (rows[entry] - first) * bytes, bytes);
    out += bytes;
  }
}

/// Labels, masks and weights are too short for a call of memcpy each.
inline auto gatherer_for(std::size_t row_bytes) {
  if (row_bytes == 1) return &gather_rows<1>;
  if (row_bytes == 4) return &gather_rows<4>;
  return row_bytes == 8 ? &gather_rows<8> : &gather_rows<0>;
}

GANGWAY_INLINE std::int64_t row_scatter::begin_item(std::size_t type, const file_array& starts) {
  if (type != type_) {
    const output_type& described = types_of(plan_, kind_)[type];
    features_.clear();
    for (const auto& feature : described.features) features_.emplace_back(*feature.source, described.stored_rows);
    arrays_.assign(plan_.partitions, std::nullopt);
    type_ = type;
  }
  positions_.resize(plan_.partitions + 1);
  integer_reader{starts}.read(0, positions_);
  return static_cast<std::int64_t>(positions_.back());
}

GANGWAY_INLINE std::span<const row_scatter::segment> row_scatter::group(std::span<const std::uint64_t> values,
                                                                        int shift) {
  cursors_.assign(plan_.partitions, 0);
  std::uint32_t* const cursors = cursors_.data();
  for (const std::uint64_t value : values) ++cursors[value >> shift];

  const auto order = order_.first(values.size());
  segments_.clear();
  for (std::uint32_t partition = 0, start = 0; partition < plan_.partitions; ++partition) {
    const std::uint32_t count = std::exchange(cursors[partition], start);
    if (count == 0) continue;
    segments_.push_back({partition, static_cast<std::int64_t>(positions_[partition]), order.subspan(start, count)});
    positions_[partition] += count;
    start += count;
  }
  for (std::uint32_t entry = 0; entry < values.size(); ++entry) order[cursors[values[entry] >> shift]++] = entry;
  return segments_;
}

GANGWAY_INLINE void row_scatter::write_rows(std::span<const std::uint64_t> rows) {
  for (const segment& each : segments_) {
    integers_.write(arrays_in(each.partition).original_ids, each.position, each.entries.size(),
                    [rows, entries = each.entries](std::size_t at) { return rows[entries[at]]; });
  }
  for (std::size_t feature = 0; feature < features_.size() && !rows.empty(); ++feature) write_feature(feature, rows);
}

GANGWAY_INLINE void row_scatter::write_feature(std::size_t feature, std::span<const std::uint64_t> rows) {
  const std::size_t row_bytes = features_[feature].row_bytes();
  if (row_bytes == 0) return;
  const std::size_t block_entries = std::min(rows.size(), plan_.batch_rows(row_bytes, 32));
  const auto gather = gatherer_for(row_bytes);
  std::vector<segment> left = segments_;
  for (std::size_t begin = 0; begin < rows.size(); begin += block_entries) {
    const std::size_t end = std::min(rows.size(), begin + block_entries);
    const auto block = read_.first(block_entries * row_bytes).first((rows[end - 1] + 1 - rows[begin]) * row_bytes);
    features_[feature].read(static_cast<std::int64_t>(rows[begin]), block);
    for (segment& rest : left) {
      const std::size_t count = std::ranges::lower_bound(rest.entries, end) - rest.entries.begin();
      char* const out = gathered_.first(block_entries * row_bytes).data();
      gather(block.data(), rows[begin], rows.data(), rest.entries.first(count), row_bytes, out);
      arrays_in(rest.partition).features[feature].write(rest.position, {out, count * row_bytes});
      rest = {rest.partition, rest.position + static_cast<std::int64_t>(count), rest.entries.subspan(count)};
    }
  }
}

GANGWAY_INLINE const row_files::type_arrays& row_scatter::arrays_in(std::uint32_t partition) {
  auto& arrays = arrays_[partition];
  if (!arrays) arrays = std::move(format_.layout_of(kind_, partition).types[type_]);
  return *arrays;
}

}  // namespace gangway::detail
