#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <fcntl.h>

#include <gangway/core/detail/os/descriptor.hpp>

#include "support/catch.hpp"

namespace support {

/// The command, linked with gated_reads.cpp.
inline const std::string gated_program = GANGWAY_BIN_DIR "/gangway_gated";

/// Holds `gated_program` in mid-run for as long as a test likes, as a slow file system would. It write-locks the rest
/// of the job's input, and a worker that reads there waits. Its heartbeats continue, but it cannot regroup while it
/// waits.
class read_gate {
 public:
  /// `files` are in the order in which the job reads them. Each counts as an equal share of the input.
  read_gate(const std::vector<std::filesystem::path>& files, int percent) {
    for (const auto& path : files) {
      const auto& file = files_.emplace_back(gangway::detail::descriptor{::open(path.c_str(), O_RDWR | O_CLOEXEC)},
                                             static_cast<std::int64_t>(file_size(path)));
      set_lock(file, F_WRLCK, file.second);
    }
    move_to(percent);
  }

  int percent() const { return percent_; }

  /// The gate only moves forward. At 100 it still holds the last byte, so that the job cannot finish.
  void move_to(int percent) {
    percent_ = percent;
    auto open_share = percent * std::ssize(files_);  // In hundredths of a file.
    for (const auto& file : files_) {
      const std::int64_t bytes = file.second * std::clamp<std::int64_t>(open_share, 0, 100) / 100;
      if (bytes > 0) set_lock(file, F_UNLCK, &file == &files_.back() ? std::min(bytes, file.second - 1) : bytes);
      open_share -= 100;
    }
  }

  void open() { files_.clear(); }

 private:
  using file_and_size = std::pair<gangway::detail::descriptor, std::int64_t>;

  static void set_lock(const file_and_size& file, short type, std::int64_t bytes) {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = 0, .l_len = bytes};
    if (::fcntl(file.first.get(), F_OFD_SETLK, &range) != 0) FAIL("cannot lock the job's input");
  }

  std::vector<file_and_size> files_;
  int percent_ = 0;
};

}  // namespace support
