#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/edge_reader.hpp>

namespace gangway::detail {

/// A Parquet file of two integer columns, whatever their names. It is split by row groups.
class parquet_table final : public edge_reader {
 public:
  parquet_table(const input_file& file, std::array<column, 2> columns)
      : name_{file.name()}, columns_{std::move(columns)} {
    if (file.size() == 0) return;
    translate_errors([&] {
      ::parquet::ReaderProperties properties;
      properties.enable_buffered_stream();  // Otherwise a row group's whole column is held in memory.
      properties.set_buffer_size(1 << 20);
      properties.set_page_checksum_verification(true);
      file_ = ::parquet::ParquetFileReader::OpenFile(name_, /*memory_map=*/false, properties);
      const auto metadata = file_->metadata();
      choose_columns(*metadata->schema());
      for (int group = 0; group < metadata->num_row_groups(); ++group) {
        const std::int64_t rows = metadata->RowGroup(group)->num_rows();
        if (rows < 0 || rows > INT64_MAX - first_rows_.back()) reject(fmt::format("a row group has {} rows", rows));
        first_rows_.push_back(first_rows_.back() + rows);
      }
    });
  }

  void read(even_split part, const edge_visitor& visit) override {
    translate_errors([&] {
      for (auto group = part.begin_in(groups()); group < part.end_in(groups()); ++group) read_group(group, visit);
    });
  }

  std::uint64_t max_splits() const override { return std::max<std::uint64_t>(1, groups()); }

 private:
  static constexpr std::int64_t block_rows = 2048;

  std::uint64_t groups() const { return first_rows_.size() - 1; }

  [[noreturn]] void reject(std::string_view reason) const { fail(errc::bad_input, "{}: {}", name_, reason); }

  template <class Work>
  void translate_errors(Work work) const {
    try {
      work();
    } catch (const ::parquet::ParquetException& failure) {
      reject(fmt::format("cannot be read as Parquet: {}", trim(failure.what())));
    }
  }

  void choose_columns(const ::parquet::SchemaDescriptor& schema) {
    for (int index = 0; index < schema.num_columns(); ++index) {
      // pandas adds such a column for a table that was filtered or sorted.
      if (!schema.Column(index)->name().starts_with("__index_level_")) indices_.push_back(index);
    }
    if (indices_.size() != 2) reject(fmt::format("edges need 2 columns, but the table has {}", indices_.size()));
    for (const int index : indices_) {
      const auto& found = *schema.Column(index);
      const auto stored = found.physical_type();
      const auto& logical = *found.logical_type();
      const bool is_integer = stored == ::parquet::Type::INT32 || stored == ::parquet::Type::INT64;
      if (is_integer && (logical.is_none() || logical.is_int()) && found.max_repetition_level() == 0) continue;
      reject(fmt::format("column {} holds {}{}, but IDs are integers: save it as int64",
                         excerpt(found.path()->ToDotString()), found.max_repetition_level() > 0 ? "lists of " : "",
                         logical.is_none() ? TypeToString(stored) : logical.ToString()));
    }
  }

  void read_group(std::size_t group, const edge_visitor& visit) const {
    const auto rows = file_->RowGroup(static_cast<int>(group));
    const std::array readers{rows->Column(indices_[0]), rows->Column(indices_[1])};
    std::array<std::array<std::int64_t, block_rows>, 2> values;
    for (auto first = first_rows_[group]; first < first_rows_[group + 1]; first += block_rows) {
      const std::size_t count = std::min(block_rows, first_rows_[group + 1] - first);
      for (std::size_t c = 0; c < 2; ++c) {
        if (readers[c]->type() == ::parquet::Type::INT32) {
          decode(static_cast<::parquet::Int32Reader&>(*readers[c]), columns_[c], first, {values[c].data(), count});
        } else {
          decode(static_cast<::parquet::Int64Reader&>(*readers[c]), columns_[c], first, {values[c].data(), count});
        }
      }
      visit({values[0].data(), count}, {values[1].data(), count});
    }
  }

  template <class Reader>
  void decode(Reader& reader, const column& wanted, std::int64_t row, std::span<std::int64_t> values) const {
    using stored = typename Reader::T;
    const bool is_unsigned = reader.descr()->sort_order() == ::parquet::SortOrder::UNSIGNED;
    const auto location = [&](std::int64_t at) { return fmt::format("{}: row {} (from 0)", name_, row + at); };
    std::array<stored, block_rows> raw;
    std::array<std::int16_t, block_rows> levels;
    // A batch ends where a page does.
    while (!values.empty()) {
      std::int64_t present = 0;
      const auto rows = reader.ReadBatch(std::ssize(values), levels.data(), nullptr, raw.data(), &present);
      if (rows == 0) fail(errc::bad_input, "{}: the column of the {} ends early", location(0), wanted.meaning);
      if (present < rows) {
        const auto is_null = [&](auto level) { return level < reader.descr()->max_definition_level(); };
        const auto gap = std::find_if(levels.begin(), levels.begin() + rows, is_null) - levels.begin();
        fail(errc::bad_input, "{}: the {} is null", location(gap), wanted.meaning);
      }
      for (std::int64_t at = 0; at < rows; ++at) {
        const std::uint64_t without_sign = static_cast<std::make_unsigned_t<stored>>(raw[at]);
        values[at] = is_unsigned ? static_cast<std::int64_t>(without_sign) : raw[at];
        if (values[at] >= 0 && values[at] < wanted.limit) continue;
        wanted.reject(location(at), is_unsigned ? fmt::to_string(without_sign) : fmt::to_string(raw[at]));
      }
      values = values.subspan(rows);
      row += rows;
    }
  }

  std::string name_;
  std::array<column, 2> columns_;
  std::unique_ptr<::parquet::ParquetFileReader> file_;
  std::vector<int> indices_;                 ///< The column indices of the sources and the destinations.
  std::vector<std::int64_t> first_rows_{0};  ///< The first row of each row group, and then the row count.
};

}  // namespace gangway::detail
