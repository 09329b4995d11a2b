// Fuzzes the .npy reader, with the input both as a whole file and as the data after a valid header.
#include <gangway/graph/detail/formats/npy_table.hpp>

#include "table_rows.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

fuzz::outcome<fuzz::cells> read_npy(std::string_view bytes, std::uint64_t splits) {
  return fuzz::read_table(bytes, splits, [](input_file file, even_split part, auto visit) {
    const column nodes{"node", INT64_MAX};
    npy_table{std::move(file), {nodes, nodes}}.read(part, visit);
  });
}

struct array_layout {
  explicit array_layout(std::size_t choice)
      : width{std::size_t{1} << choice % 4},
        is_signed{(choice & 4) != 0},
        big_endian{(choice & 8) != 0},
        by_columns{(choice & 16) != 0} {}

  std::size_t rows_in(std::string_view data) const { return data.size() / (2 * width); }

  std::string file_of(std::string_view data) const {
    const std::string header =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}, 2), }}\n", big_endian ? '>' : '<',
                    is_signed ? 'i' : 'u', width, by_columns ? "True" : "False", rows_in(data));
    return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}{3}", '\0', static_cast<char>(header.size()), header,
                       data.substr(0, rows_in(data) * 2 * width));
  }

  /// A reference reader. Returns nothing if a number is not a valid ID.
  std::optional<fuzz::cells> cells_of(std::string_view data) const {
    fuzz::cells all;
    for (std::size_t cell = 0; cell < 2 * rows_in(data); ++cell) {
      std::string digits{data.substr(width * (by_columns ? cell % 2 * rows_in(data) + cell / 2 : cell), width)};
      if (!big_endian) std::ranges::reverse(digits);
      std::uint64_t value = 0;
      for (const char digit : digits) value = value << 8 | static_cast<unsigned char>(digit);
      if (value >= INT64_MAX || (is_signed && value >> (8 * width - 1) != 0)) return std::nullopt;
      all.push_back(static_cast<std::int64_t>(value));
    }
    return all;
  }

  std::size_t width;
  bool is_signed, big_endian, by_columns;
};

void check(std::string_view input) {
  const array_layout layout{fuzz::take_choice(input)};
  require(read_npy(input, 3).value == read_npy(input, 1).value, "the splits hold each row once");
  require(read_npy(layout.file_of(input), 2).value == layout.cells_of(input), "an array reads as it was written");
}

fuzz::texts seeds() {
  fuzz::texts all;
  for (std::size_t choice = 0; choice < 32; ++choice) {
    const std::string numbers = "Three rows of the widest numbers fit in this text";
    all.push_back(static_cast<char>(choice) + numbers);
    all.push_back('\0' + array_layout{choice}.file_of(numbers));
  }
  return all;
}

const fuzz::target npy{"npy", check, seeds};

}  // namespace
