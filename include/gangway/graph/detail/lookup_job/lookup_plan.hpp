#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/graph/detail/formats/text/integer_table.hpp>
#include <gangway/graph/detail/lookup_job/lookup_request.hpp>
#include <gangway/lookup/id_map.hpp>

namespace gangway::detail {

/// A lookup as numbered items, each a piece of the ID file. Their answers merge by joining them in order. The items
/// depend on the file alone, so any member may take any of them, in a group of any size.
class lookup_plan {
 public:
  lookup_plan(const lookup_request& request, std::int64_t known_ids)
      : table_{input_file{request.ids.path, request.ids.name}, {{column{"ID", known_ids}}}},
        items_{pieces_in(bytes(), request.item_bytes)} {
    if (table_.title() && !table_.has_rows()) fail(errc::bad_input, "{} is not an ID", *table_.title());
  }

  void warn_of_title(const lookup_request& request) const {
    if (table_.title()) request.on_warning(fmt::format("{} is taken for a title", *table_.title()));
  }

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return table_.file().size(); }

  /// An item's IDs, each known to exist.
  std::vector<std::int64_t> read(std::size_t item) const {
    std::vector<std::int64_t> ids;
    table_.read<std::int64_t>({item, items_}, [&](auto block) { ids.insert(ids.end(), block.begin(), block.end()); });
    return ids;
  }

 private:
  text_table<1> table_;
  std::size_t items_;
};

/// A line for each row of the columns, with a space between them.
template <class First, class... Rest>
std::string as_lines(const std::vector<First>& first, const std::vector<Rest>&... rest) {
  constexpr std::size_t widest = 20;
  std::string text((1 + sizeof...(rest)) * (widest + 1) * first.size(), '\0');
  char* end = text.data();
  const auto put = [&](auto number) {
    end = std::to_chars(end, end + widest, number).ptr;
    *end++ = ' ';
  };
  for (std::size_t row = 0; row < first.size(); ++row) {
    put(first[row]);
    (put(rest[row]), ...);
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

inline std::string types_as_lines(const id_map& map, std::span<const std::int64_t> ids) {
  std::vector<std::uint32_t> types(ids.size());
  std::vector<std::int64_t> typed_ids(ids.size());
  map.to_typed(ids, types, typed_ids);
  return as_lines(types, typed_ids);
}

}  // namespace gangway::detail
