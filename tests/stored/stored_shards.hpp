// The sharded states of the checkpoint in format-3/checkpoints. That format wrote the files, so this may not change.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <gangway/elastic/sharded_state.hpp>
#include <gangway/elastic/sharded_table.hpp>

#include "stored_values.hpp"

namespace stored {

/// Two members made three commits. Each added 1 to `steps`, appended the step to every layer's weights, and added the
/// step to the rows of `updated_keys` in both tables.
struct shards {
  static constexpr std::array<std::int64_t, 4> updated_keys{0, 3, 7, 9};

  gangway::state<std::int32_t> steps;
  gangway::sharded_state<layer> layers{{.shards = 3}, [](int shard) { return layer{std::to_string(shard), {}}; }};
  gangway::sharded_table<std::int16_t> by_range{{.shards = 4, .rows = 10},
                                                [](std::int64_t key) { return static_cast<std::int16_t>(100 * key); }};
  gangway::sharded_table<float> by_hash{{.shards = 5}, [](std::int64_t key) { return static_cast<float>(key) / 2; }};

  explicit shards(const std::filesystem::path& folder) : steps{0, {.folder = folder}} {
    steps.attach(layers);
    steps.attach(by_range);
    steps.attach(by_hash);
  }
};

}  // namespace stored
