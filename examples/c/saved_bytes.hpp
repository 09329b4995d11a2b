#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <gangway/elastic/state.hpp>

#include "gangway.h"

namespace c_api {

/// The value of a worker's state. A commit copies straight from the caller's memory.
struct saved_bytes {
  /// The caller's, during a commit.
  std::optional<std::vector<gangway_bytes>> parts;
  /// The initial value, or what was loaded since the last commit.
  std::optional<std::vector<std::byte>> loaded;

  static std::uint64_t size_of(std::span<const gangway_bytes> pieces) {
    std::uint64_t size = 0;
    for (const gangway_bytes& piece : pieces) size += piece.size;
    return size;
  }

  static void concatenate(std::span<const gangway_bytes> pieces, std::byte* to) {
    for (const gangway_bytes& piece : pieces)
      to = std::copy_n(static_cast<const std::byte*>(piece.data), piece.size, to);
  }

  void save(gangway::state_writer& out) const {
    const auto pieces = parts ? *parts : std::vector{gangway_bytes{loaded.value().data(), loaded.value().size()}};
    const std::uint64_t size = size_of(pieces);
    out(size);
    concatenate(pieces, out.bytes(size).data());
  }

  void load(gangway::state_reader& in) {
    std::uint64_t size = 0;
    in(size);
    const auto saved = in.bytes(size);
    loaded.emplace(saved.begin(), saved.end());
  }
};

}  // namespace c_api
