#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/state/checkpoint_listing.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<checkpoint_rank> rank_in_checkpoint_name(const std::filesystem::path& name) {
  const std::string stem = name.stem();
  std::vector<std::uint64_t> numbers;
  for (std::size_t dash = stem.find('-'); dash != std::string::npos;) {
    const std::size_t start = dash + 1;
    dash = stem.find('-', start);
    numbers.push_back(parse_integer<std::uint64_t>(std::string_view{stem}.substr(start, dash - start)).value_or(0));
  }
  numbers.resize(3);
  const checkpoint_rank rank{numbers[1], numbers[2], numbers[0]};
  const bool matches = name == checkpoint_name(rank.number) || name == long_checkpoint_name(rank);
  return matches ? std::optional{rank} : std::nullopt;
}

inline void add_to_listing(checkpoint_listing& listing, const std::filesystem::path& file) {
  const auto named = rank_in_checkpoint_name(file.filename());
  if (!named) return listing.others.push_back(file);
  try {
    checkpoint_header header = read_checkpoint_header(file);
    if (header.rank.number != named->number)
      fail_damaged_checkpoint(file, "it holds another commit than its name says");
    const auto older =
        std::ranges::find_if(listing.readable, [&](auto& each) { return each.header.rank < header.rank; });
    listing.readable.insert(older, {file, std::move(header)});
  } catch (const error& cause) {
    // A writer may have deleted the file since it was listed.
    std::error_code problem;
    if (symlink_status(file, problem).type() == std::filesystem::file_type::not_found) return;
    listing.unreadable.push_back({named->number, cause});
  }
}

GANGWAY_INLINE checkpoint_listing list_checkpoints(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code problem;
  for (std::filesystem::directory_iterator at{folder, problem}, end; at != end; at.increment(problem)) {
    files.push_back(at->path());
  }
  if (problem && problem != std::errc::no_such_file_or_directory) {
    fail(errc::bad_input, "cannot list the checkpoints in {}: {}", folder.string(), describe_error(problem));
  }
  checkpoint_listing listing;
  for (const auto& file : files) add_to_listing(listing, file);
  return listing;
}

GANGWAY_INLINE std::string checkpoint_name(std::uint64_t number) {
  return fmt::format("commit-{:012}.checkpoint", number);
}

GANGWAY_INLINE std::string long_checkpoint_name(const checkpoint_rank& rank) {
  return fmt::format("commit-{:012}-{}-{}.checkpoint", rank.number, rank.run, rank.generation);
}

}  // namespace gangway::detail
