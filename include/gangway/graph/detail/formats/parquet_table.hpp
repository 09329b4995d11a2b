#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <arrow/util/key_value_metadata.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/parquet_column.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

/// A Parquet file as a table. It is split by row groups.
class parquet_table final : public table {
 public:
  explicit parquet_table(input_file file) : table{std::move(file)} {
    if (file_.size() == 0) return;
    translate_errors([&] {
      ::parquet::ReaderProperties properties;
      properties.enable_buffered_stream();  // Otherwise a row group's whole column is held in memory.
      properties.set_buffer_size(256 << 10);
      properties.set_page_checksum_verification(true);
      reader_ = ::parquet::ParquetFileReader::OpenFile(file_.path(), /*memory_map=*/false, properties);
      const auto metadata = reader_->metadata();
      for (int group = 0; group < metadata->num_row_groups(); ++group) {
        const std::int64_t rows = metadata->RowGroup(group)->num_rows();
        if (rows < 0 || rows > INT64_MAX - first_rows_.back()) reject(fmt::format("a row group has {} rows", rows));
        first_rows_.push_back(first_rows_.back() + rows);
      }
      for (int leaf = 0; leaf < metadata->schema()->num_columns(); ++leaf) add_column(leaf);
    });
  }

  std::uint64_t groups() const { return first_rows_.size() - 1; }
  std::optional<std::uint64_t> rows() const override { return first_rows_.back(); }

  /// The first row of a split.
  std::uint64_t first_row(even_split part) const { return first_rows_[part.begin_in(groups())]; }

  bool holds_lists(std::size_t index) const {
    return reader_->metadata()->schema()->Column(leaves_[index])->max_repetition_level() > 0;
  }

  void read(std::span<const table_field> fields, const rows_visitor& visit) override { read({}, fields, visit); }

  void read(even_split part, std::span<const table_field> fields, const rows_visitor& visit) const {
    translate_errors([&] {
      for (auto group = part.begin_in(groups()); group < part.end_in(groups()); ++group) {
        read_group(group, fields, visit);
      }
    });
  }

  /// DGL stores the shape of the array in the metadata, as the text of a Python tuple.
  std::vector<std::int64_t> row_shape() const override {
    std::vector<std::int64_t> flat = table::row_shape();
    const auto pairs = reader_ ? reader_->metadata()->key_value_metadata() : nullptr;
    if (!pairs || !pairs->Contains("shape")) return flat;
    const std::string& text = pairs->value(pairs->FindKey("shape"));
    std::vector<std::int64_t> shape;
    for (const auto word : words_of(text, "(), ")) shape.push_back(parse_integer<std::int64_t>(word).value_or(0));
    if (!shape.empty()) shape.erase(shape.begin());
    std::int64_t left = flat.front();
    for (const std::int64_t size : shape) left = size > 0 && left % size == 0 ? left / size : 0;
    if (left != 1) reject(fmt::format("its shape, {}, does not fit rows of {} values", excerpt(text), flat.front()));
    return shape;
  }

  [[noreturn]] void reject(std::string_view reason) const { fail(errc::bad_input, "{}: {}", file_.name(), reason); }

 private:
  template <class Work>
  void translate_errors(Work work) const {
    try {
      work();
    } catch (const ::parquet::ParquetException& failure) {
      reject(fmt::format("cannot be read as Parquet: {}", trim(failure.what())));
    }
  }

  void add_column(int leaf) {
    table_column found = describe_parquet_column(*reader_->metadata()->schema()->Column(leaf));
    // pandas adds such a column for a table that was filtered or sorted.
    if (found.name.starts_with("__index_level_")) return;
    leaves_.push_back(leaf);
    if (found.type && holds_lists(leaves_.size() - 1) && first_rows_.back() > 0) {
      const auto group = static_cast<int>(std::ranges::upper_bound(first_rows_, 0) - first_rows_.begin() - 1);
      const auto length = parquet_column{reader_->RowGroup(group)->Column(leaf), found}.measure_list(max_table_columns);
      if (length > max_table_columns) found.unreadable = "lists that are too long";
      found.values = std::max<std::size_t>(1, length);
    }
    columns_.push_back(std::move(found));
  }

  void read_group(std::size_t group, std::span<const table_field> fields, const rows_visitor& visit) const {
    const auto stored = reader_->RowGroup(static_cast<int>(group));
    std::map<std::size_t, parquet_column> decoders;
    std::size_t values = 1;
    for (const table_field& field : fields) {
      for (const std::size_t index : field.columns) {
        const table_column& wanted = columns_[index];
        if (!wanted.unreadable.empty()) {
          reject(fmt::format("column {} holds {}; save it as numbers", excerpt(wanted.name), wanted.unreadable));
        }
        decoders.try_emplace(index, stored->Column(leaves_[index]), wanted);
        values += wanted.values;
      }
    }
    const auto block_of = [&](std::size_t index) {
      const table_column& wanted = columns_[index];
      const parquet_column& decoded = decoders.at(index);
      return column_block{decoded.bytes, wanted.type ? wanted.values * size_of(*wanted.type) : 0, decoded.absent};
    };
    const auto block_rows = static_cast<std::int64_t>(std::clamp<std::size_t>((256 << 10) / values, 1, 2048));
    std::vector<std::string> bytes(fields.size());
    for (auto first = first_rows_[group]; first < first_rows_[group + 1]; first += block_rows) {
      const std::size_t count = std::min(block_rows, first_rows_[group + 1] - first);
      for (auto& [index, decoder] : decoders) {
        if (const auto wrong = decoder.decode(count)) {
          fail(errc::bad_input, "{}: column {} {}", location_of(first + wrong->row), excerpt(columns_[index].name),
               wrong->what);
        }
      }
      for (std::size_t at = 0; at < fields.size(); ++at) assemble(fields[at], first, count, block_of, bytes[at]);
      visit(count, bytes);
    }
    for (const auto& [index, decoder] : decoders) {
      if (decoder.is_exhausted()) continue;
      reject(fmt::format("column {} has more values than its rows account for", excerpt(columns_[index].name)));
    }
  }

  std::unique_ptr<::parquet::ParquetFileReader> reader_;
  std::vector<int> leaves_;                  ///< The index in the schema of each column.
  std::vector<std::int64_t> first_rows_{0};  ///< The first row of each row group, and then the row count.
};

}  // namespace gangway::detail
