#pragma once

#include <filesystem>
#include <memory>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Keeps two states of one member out of one folder, where each would resume from the other's checkpoints. A member is
/// a thread, since the members that share a process also share their folders.
class folder_claim {
 public:
  folder_claim() = default;

  /// Throws if this thread has made another claim on the folder that still exists. An empty path claims nothing.
  explicit folder_claim(const std::filesystem::path& folder);

 private:
  std::shared_ptr<const std::filesystem::path> folder_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/folder_claim.ipp>
#endif
