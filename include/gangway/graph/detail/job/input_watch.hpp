#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Notices when a file is replaced or written to after this process first saw it. Streams are ignored.
class input_watch {
 public:
  /// Call it before the file is read. A file that is already watched keeps its first status.
  void add(const std::filesystem::path& file);

  /// Throws `errc::mismatch` for the first file that has changed.
  void check();

  /// `check`, but rarely enough to take 1% of the time, however many files there are.
  void check_if_due();

 private:
  using file_status = std::array<std::int64_t, 4>;

  std::map<std::filesystem::path, file_status> files_;
  deadline next_check_ = duration{};
};

/// Collective. Throws `errc::mismatch` unless all members pass the same text, which names the values for the user.
void require_same_arguments(process_group& group, std::string_view arguments);

/// Collective. Throws `errc::mismatch` unless each member's files have the sizes and the sampled content of rank 0's.
/// Each host may have its own copy, so paths may differ. If the times of modification do, the whole files are compared.
void require_same_files(process_group& group, std::span<const std::filesystem::path> files);

/// Collective. Returns rank 0's `text`.
std::string text_of_rank_0(process_group& group, std::string text);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/input_watch.ipp>
#endif
