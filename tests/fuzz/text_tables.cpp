// Fuzzes the reader of quoted csv: with the input as a file, and as the cells of a file that is written properly.
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/text/text_table.hpp>

#include "table_rows.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

/// The bytes of the first two columns.
fuzz::outcome<fuzz::texts> read_two_columns(std::string_view text, std::optional<gangway::element_type> type,
                                            bool plain_rows_are_fast) {
  const shared_memory file{"table", text};
  const auto found = fuzz::attempt([&] {
    text_table source{input_file{file.path(), "table"}};
    fuzz::texts all(2);
    if (source.columns().size() < 2) return all;
    std::vector<table_field> fields{{"first", {0}, type}, {"second", {1}, type}};
    if (!plain_rows_are_fast) fields.push_back(fields.front());
    source.read(fields, [&](std::size_t /*rows*/, std::span<const std::string> bytes) {
      for (std::size_t at = 0; at < all.size(); ++at) all[at] += bytes[at];
    });
    return all;
  });
  require(found.value || found.refusal.starts_with("table"), "a refusal names the file");
  return found;
}

void check_quoted_cells(std::string_view input, char delimiter) {
  const auto quoted = [](std::string_view cell) {
    std::string text = "\"";
    for (const char each : cell) text.append(each == '"' ? 2 : 1, each);
    return text + '"';
  };
  std::string file;
  std::vector<std::string_view> cells = words_of(input, "\1");
  for (std::size_t at = 0; at < cells.size(); ++at) file += quoted(cells[at]) + (at % 3 == 2 ? '\n' : delimiter);
  const shared_memory stored{"table", file};
  const input_file opened{stored.path()};
  std::size_t next = 0;
  for (record_reader records{opened, 0, delimiter}; !records.lines().empty();) {
    for (const auto cell : records.take_record()) {
      require(next < cells.size() ? cell == cells[next++] : cell.empty(), "a quoted cell reads as it was written");
    }
  }
  require(next == cells.size(), "every cell is read");
}

void check_text_table(std::string_view input) {
  using enum gangway::element_type;
  const std::size_t choice = fuzz::take_choice(input);
  require(read_two_columns(input, int64, true) == read_two_columns(input, int64, false), "both paths agree");
  read_two_columns(input, choice % 13 == 12 ? std::nullopt : std::optional{gangway::element_type(choice % 13)}, true);
  check_quoted_cells(input, std::string_view{",\t ;"}[choice % 4]);
}

fuzz::texts text_table_seeds() {
  return fuzz::with_choices(13, {"1 2\n3 4 # note\n5\t6\r\n7 8", "sep=;\n\"a\"\"b\";\"c\nd\"\n#x;y\n",
                                 "1,2,{'a': 1}\n3.0e+00,-4,{}\n,,\n", "0.5\ttrue\1nan\t1e9\n"});
}

const fuzz::target text_tables{"text_tables", check_text_table, text_table_seeds};

}  // namespace
