// Fuzzes the text parser, which reads partition files, ID lists and csv edges.
#include <gangway/graph/detail/formats/text/csv_table.hpp>

#include "table_rows.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

/// Appends whitespace to each line, which forces every row onto the slow path.
std::string force_slow_path(std::string_view text) {
  std::string padded;
  for (const char each : text) {
    const bool line_has_text = !padded.empty() && line_ends.find(padded.back()) == std::string_view::npos;
    if (line_has_text && line_ends.find(each) != std::string_view::npos) padded += '\v';
    padded += each;
  }
  return padded + '\v';
}

template <class T, std::size_t Columns>
void check_table(std::string_view text, table_format<Columns> format) {
  const auto read = [&](input_file file, even_split part, auto visit) {
    csv_table<Columns>{std::move(file), format}.template read<T>(part, visit);
  };
  const auto expected = fuzz::read_table(force_slow_path(text), 1, read);
  require(fuzz::read_table(text, 3, read) == expected, "the splits hold each row once");
  for (const gangway::simd kernel : gangway::simd_kernels) {
    format.kernel = kernel;
    require(!supported(kernel) || fuzz::read_table(text, 1, read) == expected, "each kernel agrees with the slow path");
  }
}

void check(std::string_view input) {
  const std::size_t choice = fuzz::take_choice(input);
  const column parts{"partition", 200}, nodes{"node", choice & 4 ? 100'000 : INT64_MAX};
  if (choice % 4 == 0) check_table<std::uint8_t, 1>(input, {.columns = {parts}});
  if (choice % 4 == 1) check_table<std::int64_t, 1>(input, {.columns = {nodes}, .ignore_after_space = true});
  if (choice % 4 == 2) check_table<std::int64_t, 2>(input, {.columns = {nodes, nodes}});
  if (choice % 4 == 3) check_table<std::int64_t, 2>(input, {.columns = {nodes, nodes}, .delimiter = ","});
}

fuzz::texts seeds() {
  fuzz::texts all{"\xEF\xBB\xBFsource,target\r\n\"1\",2.0\r\n\r\n# note\r\n3;4", "part\n7\n199\nnan\n"};
  for (const char* row : {"3\n", "17\n105\r\n", "12345678 9\n", "4,123456789012345\r\n"}) {
    std::string& rows = all.emplace_back();
    while (rows.size() < 200) rows += row;
  }
  return fuzz::with_choices(8, all);
}

const fuzz::target csv{"csv", check, seeds};

}  // namespace
