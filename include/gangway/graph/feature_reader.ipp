#pragma once

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/npy_columns.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/detail/io/unpack.hpp>
#include <gangway/graph/feature_reader.hpp>

namespace gangway::detail {

inline std::unique_ptr<table> open_feature_chunk(const dataset::feature& feature, std::size_t chunk) {
  if (feature.format == dataset::edge_format::csv) {
    fail(errc::bad_input, "{}: the feature {} is csv, which declares no type. Convert it with gangway import --feature",
         feature.chunks[chunk].string(), feature.name);
  }
  input_file file = unpacked(input_file{feature.chunks[chunk]});
  if (feature.format == dataset::edge_format::parquet) return open_parquet_table(std::move(file));
  return std::make_unique<npy_columns>(npy_array{std::move(file)});
}

/// All columns of a chunk, in the type that holds them.
inline table_field whole_rows_of(const table& chunk, const dataset::feature& feature) {
  table_field all{"feature " + feature.name, std::vector<std::size_t>(chunk.columns().size())};
  std::iota(all.columns.begin(), all.columns.end(), std::size_t{0});
  all.type = chunk.common_type(all.columns);
  if (!all.type) fail(errc::bad_input, "{}: the {} needs columns of numbers", chunk.file().name(), all.meaning);
  return all;
}

inline npy_array feature_chunk_as_array(const dataset::feature& feature, std::size_t chunk) {
  if (feature.format == dataset::edge_format::numpy) return npy_array{unpacked(input_file{feature.chunks[chunk]})};
  const auto source = open_feature_chunk(feature, chunk);
  const table_field all = whole_rows_of(*source, feature);
  temp_file copy;
  const auto values = static_cast<std::int64_t>(source->values_in(all.columns));
  copy.append(npy_header_for({static_cast<std::int64_t>(*source->rows()), values}, *all.type));
  source->read({&all, 1}, [&](std::size_t /*rows*/, auto fields) { copy.append(fields.front()); });
  return npy_array{copy.open(source->file().name())};
}

}  // namespace gangway::detail

namespace gangway {

struct feature_reader::open_chunk {
  std::size_t number;
  detail::npy_array array;
};

GANGWAY_INLINE feature_reader::feature_reader(dataset::feature feature, std::int64_t rows)
    : feature_{std::move(feature)} {
  std::int64_t total = 0;
  for (std::size_t number = 0; number < feature_.chunks.size(); ++number) {
    const auto chunk = detail::open_feature_chunk(feature_, number);
    const auto count = static_cast<std::int64_t>(std::min<std::uint64_t>(*chunk->rows(), rows + 1));
    if (chunk->file().size() > 0 && (count > 0 || total == 0)) {
      const element_type type = *detail::whole_rows_of(*chunk, feature_).type;
      if (total > 0 && (type != type_ || chunk->row_shape() != row_shape_)) {
        detail::fail(errc::bad_input, "{} has rows of {} [{}], but the earlier chunks of the feature {} have {} [{}]",
                     chunk->file().name(), name_of(type), fmt::join(chunk->row_shape(), ", "), feature_.name,
                     name_of(type_), fmt::join(row_shape_, ", "));
      }
      type_ = type;
      row_shape_ = chunk->row_shape();
    }
    ends_.push_back(total += count);
    if (total > rows) break;
  }
  if (total == rows) return;
  detail::fail(errc::bad_input, "the feature {} needs {} rows, but its chunks hold {}{}", feature_.name, rows,
               total > rows ? "more" : fmt::to_string(total),
               feature_.chunks.empty() ? "" : fmt::format(" (the first is {})", feature_.chunks.front().string()));
}

GANGWAY_INLINE feature_reader::feature_reader(feature_reader&&) noexcept = default;
GANGWAY_INLINE feature_reader& feature_reader::operator=(feature_reader&&) noexcept = default;
GANGWAY_INLINE feature_reader::~feature_reader() = default;

GANGWAY_INLINE std::size_t feature_reader::row_bytes() const {
  return std::accumulate(row_shape_.begin(), row_shape_.end(), size_of(type_), std::multiplies<std::size_t>{});
}

GANGWAY_INLINE void feature_reader::read(std::int64_t first, std::span<char> bytes) {
  if (bytes.empty()) return;
  const std::size_t each = row_bytes();
  const std::int64_t rows = ends_.empty() ? 0 : ends_.back();
  if (first < 0 || first >= rows || bytes.size() % each != 0 || std::cmp_greater(bytes.size() / each, rows - first)) {
    detail::fail(errc::out_of_range, "cannot read {} bytes from row {} of the feature {}: it has {} rows of {} bytes",
                 bytes.size(), first, feature_.name, rows, each);
  }
  while (!bytes.empty()) {
    const std::size_t number = std::ranges::upper_bound(ends_, first) - ends_.begin();
    const std::int64_t begin = number == 0 ? 0 : ends_[number - 1];
    if (!open_ || open_->number != number) {
      open_ = std::make_unique<open_chunk>(open_chunk{number, detail::feature_chunk_as_array(feature_, number)});
    }
    const detail::npy_array& array = open_->array;
    if (array.type() != type_ || array.size() * size_of(type_) != (ends_[number] - begin) * each) {
      detail::fail(errc::bad_input, "{} changed while it was being read", array.name());
    }
    const std::size_t count = std::min<std::size_t>(bytes.size() / each, ends_[number] - first);
    array.read_rows(first - begin, bytes.first(count * each));
    bytes = bytes.subspan(count * each);
    first += static_cast<std::int64_t>(count);
  }
}

}  // namespace gangway
