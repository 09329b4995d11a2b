#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/column_names.hpp>
#include <gangway/graph/detail/formats/text/declared_sizes.hpp>
#include <gangway/graph/detail/formats/text/text_table.hpp>
#include <gangway/graph/detail/import/column_choice.hpp>

namespace gangway::detail {

using name_list = std::vector<std::string>;

inline name_list names_of(const table& source) {
  name_list names;
  for (const table_column& each : source.columns()) names.push_back(each.name);
  return names;
}

inline bool has_names(const name_list& names) { return !std::ranges::all_of(names, &std::string::empty); }

inline std::string describe_columns(const table& source) {
  const name_list names = names_of(source);
  if (!has_names(names)) return fmt::format("{} has {} unnamed columns", source.file().name(), names.size());
  return fmt::format("{} has the columns {}", source.file().name(), excerpt(fmt::to_string(fmt::join(names, ","))));
}

/// The one name that `matches`, unless there are none or several.
inline std::optional<std::size_t> only_match(const name_list& names,
                                             const std::function<bool(std::string_view)>& matches) {
  if (std::ranges::count_if(names, matches) != 1) return std::nullopt;
  return std::ranges::find_if(names, matches) - names.begin();
}

inline std::optional<std::size_t> position_of(const name_list& names, std::string_view name) {
  const auto exact = only_match(names, [&](std::string_view each) { return each == name; });
  return exact ? exact : only_match(names, [&](std::string_view each) { return lower_case(each) == lower_case(name); });
}

GANGWAY_INLINE std::optional<std::size_t> column_named(const table& source, std::string_view name) {
  return position_of(names_of(source), name);
}

GANGWAY_INLINE std::size_t find_column(const table& source, std::string_view given, std::string_view flag) {
  const auto number = parse_integer<std::size_t>(given);
  if (number && *number >= 1 && *number <= source.columns().size()) return *number - 1;
  if (const auto named = number ? std::nullopt : column_named(source, given)) return *named;
  fail(errc::bad_input, "{}, so {} cannot be {}. A column is a name that occurs once, or a number from 1",
       describe_columns(source), flag, excerpt(given));
}

GANGWAY_INLINE std::vector<std::size_t> find_columns(const table& source, std::string_view given,
                                                     std::string_view flag) {
  if (const auto named = is_name(given) ? column_named(source, given) : std::nullopt) return {*named};
  std::vector<std::size_t> found;
  for (const auto item : words_of(given, ",")) {
    const auto dash = item.find('-');
    if (dash == std::string_view::npos || item.find_first_not_of("0123456789-") != std::string_view::npos) {
      found.push_back(find_column(source, trim(item), flag));
      continue;
    }
    const std::size_t first = find_column(source, item.substr(0, dash), flag);
    const bool is_open = dash + 1 == item.size();
    const std::size_t last = is_open ? source.columns().size() - 1 : find_column(source, item.substr(dash + 1), flag);
    if (last < first) fail(errc::invalid_argument, "the range {} of {} runs backwards", item, flag);
    for (std::size_t index = first; index <= last; ++index) found.push_back(index);
  }
  if (found.empty()) fail(errc::invalid_argument, "{} names no column", flag);
  return found;
}

/// Whether the user has called a column by one of these names.
inline bool is_named_in(const import_options& options, const name_list& names) {
  name_list given{options.source_column, options.destination_column, options.id_column, options.weight_column};
  for (const feature_import& feature : options.features) {
    for (const auto item : words_of(feature.columns.empty() ? feature.name : feature.columns, ",")) {
      given.emplace_back(item);
    }
  }
  return std::ranges::any_of(given, [&](const auto& name) { return is_name(name) && position_of(names, name); });
}

/// Whether these are the numbers by which pandas, NumPy or Arrow call the columns of a plain array.
inline bool are_default_names(const name_list& names) {
  const auto count_from_0 = [&](std::string_view prefix) {
    std::size_t index = 0;
    return std::ranges::all_of(names, [&](const auto& name) { return name == fmt::format("{}{}", prefix, index++); });
  };
  return count_from_0("") || count_from_0("f") || count_from_0("_c");
}

/// `names_known` says that the first row has names that leave no doubt. Otherwise it is a row only if it has numbers in
/// `numeric_columns`. `other_flags` completes the refusal.
inline void settle_header(text_table& text, const import_options& options, bool names_known,
                          std::span<const std::size_t> numeric_columns, std::string_view other_flags) {
  const name_list& row = text.first_row();
  if (options.header.value_or(names_known || is_named_in(options, row))) return text.use_header();
  if (options.header) return;
  const auto has_number = [&](std::size_t index) { return index >= row.size() || parse_cell(row[index]).has_value(); };
  if (!std::ranges::all_of(numeric_columns, has_number)) {
    fail(errc::bad_input, "{} may be a header, a row of strings or a damaged row. Give --header or --no-header{}",
         text.describe_first_row(), other_flags);
  }
  if (text.delimiter() == ',' && text.comments().empty() && row.front() == "0" && are_default_names(row)) {
    fail(errc::bad_input, "{} may be a row, or the header that pandas gives an array. Give --header or --no-header",
         text.describe_first_row());
  }
}

using edge_ends = std::array<std::optional<std::size_t>, 2>;

inline edge_ends ends_by_names(const name_list& names, const import_options& options) {
  const auto types = words_of(options.edge_type, ":");
  edge_ends by_type;
  edge_ends by_role;
  for (std::size_t end = 0; end < 2; ++end) {
    by_role[end] = only_match(names, [&](std::string_view name) { return edge_end_named(name) == end; });
    if (types.empty() || types[0] == types[2]) continue;
    by_type[end] = only_match(names, [&](std::string_view name) { return names_node_type(name, types[2 * end]); });
  }
  return by_type[0] && by_type[1] ? by_type : by_role;
}

/// As in `userId,movieId`.
inline bool name_two_types(const name_list& names) {
  return names.size() >= 2 && plain_name(names[0]).ends_with("id") && plain_name(names[1]).ends_with("id");
}

/// Without a header, only the first two columns can be the IDs if no other is written as they are.
inline bool has_only_two_ids(const name_list& row) {
  const auto has_point = [](const std::string& cell) { return cell.find('.') != std::string::npos; };
  return row.size() >= 2 && std::none_of(row.begin() + 2, row.end(), [&](const std::string& cell) {
           return !parse_whole(row[0]) || (parse_whole(cell) && has_point(cell) == has_point(row[0]));
         });
}

/// The names that `np.savetxt` and SNAP put in the last comment, if they fit the columns.
inline name_list names_in_comment(const text_table& text) {
  if (text.comments().empty()) return {};
  const auto words = words_of(text.comments().back(), "#%,;| \t");
  return words.size() == text.columns().size() ? name_list(words.begin(), words.end()) : name_list{};
}

inline std::size_t column_number_or(const std::string& given, std::size_t otherwise) {
  return parse_integer<std::size_t>(given).value_or(otherwise + 1) - 1;
}

[[noreturn]] inline void fail_for_one_column(const table& source, const text_table* text) {
  if (text == nullptr) fail(errc::bad_input, "{}, but edges need 2", describe_columns(source));
  fail(errc::bad_input,
       "{} is one cell, but edges need 2. If it is a title, start it with #. If no tab, comma, blank, ; or | separates "
       "the cells, put one in, as with sed 's/::/,/g'",
       text->describe_first_row());
}

GANGWAY_INLINE std::array<std::size_t, 2> choose_edge_columns(table& source, const import_options& options) {
  constexpr std::string_view flags = "--src and --dst, and --edge-type SRC:RELATION:DST if the nodes are of two types";
  auto* const text = dynamic_cast<text_table*>(&source);
  if (source.columns().size() < 2) fail_for_one_column(source, text);
  if (text != nullptr) {
    const edge_ends known = ends_by_names(text->first_row(), options);
    const std::array ids{column_number_or(options.source_column, 0), column_number_or(options.destination_column, 1)};
    settle_header(*text, options, known[0] && known[1], ids, fmt::format(", or name the columns with {}", flags));
  }
  const name_list names = names_of(source);
  const bool named = has_names(names);
  edge_ends ends = ends_by_names(named || text == nullptr ? names : names_in_comment(*text), options);
  if (!options.source_column.empty()) ends[0] = find_column(source, options.source_column, "--src");
  if (!options.destination_column.empty()) ends[1] = find_column(source, options.destination_column, "--dst");
  if (ends[0] && ends[1] && ends[0] != ends[1]) return {*ends[0], *ends[1]};

  const bool chosen = !options.source_column.empty() || !options.destination_column.empty();
  const bool in_order = !chosen && ends[0].value_or(0) == 0 && ends[1].value_or(1) == 1;
  const bool vouched_for = options.header == true && (!name_two_types(names) || !options.edge_type.empty());
  if (in_order && names.size() == 2 && (!named || are_default_names(names) || vouched_for)) return {0, 1};
  if (in_order && !named && text != nullptr &&
      (has_only_two_ids(text->first_row()) || !konect_kind_of(*text).empty())) {
    return {0, 1};
  }
  fail(errc::bad_input, "{}. Say which two hold the edges with {}", describe_columns(source), flags);
}

GANGWAY_INLINE std::size_t choose_id_column(table& source, const import_options& options) {
  const auto by_name = [&](const name_list& names) {
    return only_match(names,
                      [&](auto name) { return names_a_node_id(name) || names_node_type(name, options.node_type); });
  };
  if (auto* const text = dynamic_cast<text_table*>(&source)) {
    const std::array ids{column_number_or(options.id_column, 0)};
    settle_header(*text, options, by_name(text->first_row()).has_value(), ids, ", or name the IDs' column with --id");
  }
  if (!options.id_column.empty()) return find_column(source, options.id_column, "--id");
  if (const auto found = source.columns().size() == 1 ? 0 : by_name(names_of(source))) return *found;
  fail(errc::bad_input, "{}. Say which holds the IDs with --id, or give --ids FILE or --by-row if none does",
       describe_columns(source));
}

GANGWAY_INLINE void choose_no_column(table& source, const import_options& options) {
  auto* const text = dynamic_cast<text_table*>(&source);
  if (text == nullptr) return;
  text->keep_empty_rows();
  settle_header(*text, options, false, find_columns(source, "1-", ""), "");
}

GANGWAY_INLINE bool holds_strings(const table& source, std::size_t column) {
  const auto* const text = dynamic_cast<const text_table*>(&source);
  return text != nullptr ? is_string_cell(text->first_value(column)) : !source.columns()[column].type;
}

}  // namespace gangway::detail
