#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

#include <gangway/core/deadline.hpp>

namespace gangway {

/// What a job does, at its start, with the checkpoints of earlier runs.
enum class resume_mode : std::uint8_t {
  if_present,  ///< Resume from the newest one, or start from the initial value if there is none.
  required,    ///< Fail if there is none.
  never,       ///< Start from the initial value. The new checkpoints replace the old ones.
};

/// What a commit does if the members' values differ.
enum class replica_check : std::uint8_t {
  must_match,   ///< Fail, and name the ranks that differ.
  take_rank_0,  ///< Give every member rank 0's value, for hosts whose floating point differs in the last bit.
};

struct checkpoint_options {
  std::filesystem::path folder;                 ///< For this state only. If empty, nothing is written or read.
  duration interval = std::chrono::minutes{1};  ///< A commit is written if the last checkpoint is at least this old.
  std::uint32_t version = 0;                    ///< Raise it when the saved layout changes. `load` hooks can read it.
  std::string identity{};  ///< What the state is of, such as an experiment's name. A checkpoint of another is refused.
  int keep = 2;            ///< How many of the newest checkpoints stay in the folder.
  resume_mode resume = resume_mode::if_present;
  std::filesystem::path resume_from{};  ///< The checkpoint to start from: a file's name in `folder`, or any path.
  replica_check replicas = replica_check::must_match;
};

}  // namespace gangway
