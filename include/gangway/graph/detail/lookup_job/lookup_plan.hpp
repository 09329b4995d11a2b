#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/text/integer_table.hpp>
#include <gangway/graph/detail/lookup_job/lookup_request.hpp>
#include <gangway/lookup/id_map.hpp>

namespace gangway::detail {

/// A lookup as numbered items, each a piece of the ID file. Their answers merge by joining them in order. The items
/// depend on the file alone, so any member may take any of them, in a group of any size.
class lookup_plan {
 public:
  lookup_plan(const lookup_request& request, std::int64_t known_ids);

  void warn_of_title(const lookup_request& request) const;

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return table_.file().size(); }

  /// An item's IDs, each known to exist.
  std::vector<std::int64_t> read(std::size_t item) const;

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

std::string types_as_lines(const id_map& map, std::span<const std::int64_t> ids);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/lookup_plan.ipp>
#endif
