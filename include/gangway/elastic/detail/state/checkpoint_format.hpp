// One checkpoint file, in the formats that docs/checkpoints.md describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/checkpoint_rank.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>

namespace gangway::detail {

class atomic_file;

/// The limit of a header's signature, identity and layout, each.
inline constexpr std::size_t longest_checkpoint_text = 4096;

struct checkpoint_header {
  static constexpr std::uint32_t format_with_shards = 3;

  std::uint32_t format = 2;
  std::uint32_t version = 0;
  checkpoint_rank rank;
  std::uint64_t value_bytes = 0;
  std::uint64_t hook_types = 0;
  std::string signature;
  std::string identity;
  std::string layout{};  ///< Describes the shards of which this file is the manifest.
};

struct checkpoint_contents {
  checkpoint_header header;
  saved_state value;
};

/// These throw `errc::bad_input` if the file is damaged, and `errc::unsupported` if its format is a later one.
checkpoint_header read_checkpoint_header(const std::filesystem::path& file);
checkpoint_contents read_checkpoint(const std::filesystem::path& file);

void write_checkpoint(atomic_file& file, const checkpoint_header& header, std::span<const std::byte> value);

[[noreturn]] void fail_damaged_checkpoint(const std::filesystem::path& file, std::string_view cause);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_format.ipp>
#endif
