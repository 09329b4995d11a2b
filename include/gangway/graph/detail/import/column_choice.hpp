// Chooses the columns of a table: those that the user names, or those whose own names leave no doubt. Anything else is
// refused, with the flag that settles it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

std::optional<std::size_t> column_named(const table& source, std::string_view name);

/// `given` is a name, or a number from 1. `flag` is where it was given.
std::size_t find_column(const table& source, std::string_view given, std::string_view flag);

/// The same for a list, which may have ranges of numbers.
std::vector<std::size_t> find_columns(const table& source, std::string_view given, std::string_view flag);

// For text, these three also settle whether the first row is a header.

/// The columns of the sources and of the destinations.
std::array<std::size_t, 2> choose_edge_columns(table& source, const import_options& options);

std::size_t choose_id_column(table& source, const import_options& options);

/// For a table without IDs.
void choose_no_column(table& source, const import_options& options);

/// Whether a column holds strings. In text its first value decides, and the reader holds the others to that.
bool holds_strings(const table& source, std::size_t column);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/column_choice.ipp>
#endif
