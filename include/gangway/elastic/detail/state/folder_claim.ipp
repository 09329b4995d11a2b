#pragma once

#include <system_error>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/state/folder_claim.hpp>

namespace gangway::detail {

GANGWAY_INLINE folder_claim::folder_claim(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  thread_local std::vector<std::weak_ptr<const std::filesystem::path>> claims;
  std::erase_if(claims, [](const auto& claim) { return claim.expired(); });
  for (const auto& claim : claims) {
    const auto other = claim.lock();
    std::error_code problem;
    if (other && (*other == folder || equivalent(*other, folder, problem))) {
      fail(errc::invalid_argument, "two states keep their checkpoints in {}; give each its own folder",
           folder.string());
    }
  }
  folder_ = std::make_shared<const std::filesystem::path>(folder);
  claims.emplace_back(folder_);
}

}  // namespace gangway::detail
