#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/column_names.hpp>
#include <gangway/graph/detail/formats/list_file.hpp>
#include <gangway/graph/detail/formats/text/records.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

GANGWAY_INLINE list_file::list_file(input_file file, list_format format) : format_{std::move(format)} {
  file = unpacked(std::move(file));
  if (!is_npy(file)) {
    open_text(std::move(file));
    return;
  }
  array_.emplace(std::move(file));
  array_->require_integers(format_.values.meaning + "s");
  if (array_->shape().empty() || array_->values_per_row() != 1) array_->reject_shape("a list needs (rows,)");
}

GANGWAY_INLINE void list_file::open_text(input_file file) {
  const auto rule = !format_.header   ? header_rule::if_names
                    : *format_.header ? header_rule::always
                                      : header_rule::never;
  lines_.emplace(std::move(file), table_format<1>{.columns = {format_.values},
                                                  .ignore_after_space = format_.ignore_after_space,
                                                  .header = rule,
                                                  .comments = !format_.text});
  if (format_.header || format_.counted || !lines_->title() || names_a_node_id(lines_->header())) return;
  if (format_.text) return lines_->read_header_as_row();
  fail(errc::bad_input, "{} is not a valid {}. If that line is a header, give --header", *lines_->title(),
       format_.values.meaning);
}

GANGWAY_INLINE void list_file::read_block(std::uint64_t first, std::span<std::int64_t> values) const {
  array_->read(first, values);
  const bool is_unsigned = array_->type() == element_type::uint64;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (format_.values.holds(values[at]) && (values[at] >= 0 || !is_unsigned)) continue;
    format_.values.reject(location_of_row(static_cast<std::int64_t>(first + at)), array_->format_value(values[at]));
  }
}

GANGWAY_INLINE void list_file::read_text(even_split part, const std::function<void(std::string_view)>& visit) const {
  if (lines_) {
    return lines_->for_each_line(part, [&](std::string_view line, std::uint64_t /*offset*/) {
      line = trim(line);
      visit(line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? without_quotes(line) : line);
    });
  }
  std::vector<std::int64_t> values(part.end_in(array_->size()) - part.begin_in(array_->size()));
  array_->read(part.begin_in(array_->size()), values);
  for (const std::int64_t value : values) visit(array_->format_value(value));
}

GANGWAY_INLINE std::string list_file::location_of_row(std::int64_t row) const {
  if (array_) return fmt::format("{}: row {} (from 0)", array_->name(), row);
  const bool doubtful = format_.counted && lines_->title();
  return lines_->location_of_row(row) + (doubtful ? fmt::format(" (below the header at {})", *lines_->title()) : "");
}

}  // namespace gangway::detail
