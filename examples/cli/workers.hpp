#pragma once

#include <functional>
#include <optional>
#include <string>

namespace gangway {
class process_group;
}

namespace cli {

/// The one place that knows how a command's workers are started, and the transports.
struct workers {
  std::optional<int> count;
  std::string transport = "auto";

  /// Runs `work` on each member of a group, and gives the exit status. Workers that are processes run this same
  /// command line, and so come here too.
  int run(const std::function<void(gangway::process_group&)>& work) const;
};

}  // namespace cli
