#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/number.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// The longest string ID or class name.
inline constexpr std::size_t max_string_bytes = 4096;

struct table_column {
  std::string name;                  ///< Empty in a file that names no columns.
  std::optional<element_type> type;  ///< Nothing for text.
  std::size_t values = 1;            ///< More, for a Parquet column of lists.
  std::string unreadable;            ///< What it holds, if that is neither numbers nor text.
};

/// What to take from each row: the values of some columns, in one type.
struct table_field {
  std::string meaning;  ///< Such as "source ID".
  std::vector<std::size_t> columns;
  std::optional<element_type> type;  ///< Nothing for the text of one column. Each string is then followed by `\n`.
  std::optional<number> fill;        ///< Stands for an empty cell, which is otherwise an error.
  std::string remedy;                ///< Ends the message for a value that does not fit.
  bool only_names = false;           ///< In a text file, refuse a string that is a number or a missing value.
  bool could_be_filled = false;

  std::string_view fill_remedy() const { return could_be_filled ? ". --fill gives such cells a value" : ""; }
};

/// Receives some rows, as the bytes of each field. Numbers are little-endian, row after row.
using rows_visitor = std::function<void(std::size_t rows, std::span<const std::string> fields)>;

/// A file of rows and columns in any format, which is read from start to end in a fixed amount of memory.
class table {
 public:
  table(const table&) = delete;
  table& operator=(const table&) = delete;
  virtual ~table() = default;

  const input_file& file() const { return file_; }
  const std::vector<table_column>& columns() const { return columns_; }

  virtual void read(std::span<const table_field> fields, const rows_visitor& visit) = 0;

  /// Where a row is, counted from 0. For errors only.
  virtual std::string location_of(std::uint64_t row) const;

  /// The shape of one row of all columns. It is empty if the file holds a 1-D array.
  virtual std::vector<std::int64_t> row_shape() const;

  /// Nothing for text, whose rows must be counted.
  virtual std::optional<std::uint64_t> rows() const = 0;

  virtual bool has_rows() const { return rows() != 0; }

  /// How many values a row has in these columns.
  std::size_t values_in(std::span<const std::size_t> chosen) const;

  /// The type that holds the values of all these columns, unless one is text.
  std::optional<element_type> common_type(std::span<const std::size_t> chosen) const;

 protected:
  explicit table(input_file file) : file_{std::move(file)} {}

  /// Some rows of one column, in its own type.
  struct column_block {
    std::string_view bytes;               ///< Strings are each followed by `\n`.
    std::size_t stride = 0;               ///< From one row to the next.
    std::span<const std::size_t> absent;  ///< The rows that are null, ascending.
  };

  /// Converts `count` rows from `first` on into `bytes`. `block_of` gives each of the field's columns.
  void assemble(const table_field& field, std::uint64_t first, std::size_t count,
                const std::function<column_block(std::size_t)>& block_of, std::string& bytes) const;

  input_file file_;
  std::vector<table_column> columns_;

 private:
  void assemble_text(const table_field& field, std::uint64_t first, std::size_t count, const column_block& block,
                     std::string& bytes) const;
};

/// The values of a field of type `int64`.
inline std::span<const std::int64_t> integers_in(const std::string& field) {
  return {reinterpret_cast<const std::int64_t*>(field.data()), field.size() / sizeof(std::int64_t)};
}

/// Null unless the program includes graph/parquet.hpp, which sets it before `main`. Other programs need not link Arrow.
inline std::unique_ptr<table> (*parquet_table_factory)(input_file) = nullptr;

/// Throws `errc::unsupported` in a program without Arrow.
std::unique_ptr<table> open_parquet_table(input_file file);

/// `subject` is what is in Parquet, with its verb.
[[noreturn]] void fail_without_parquet(std::string_view subject);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/table.ipp>
#endif
