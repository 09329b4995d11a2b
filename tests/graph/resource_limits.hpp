#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "graph/run_gangway.hpp"
#include "support/scratch.hpp"

namespace support {

/// A sanitizer needs terabytes of address space, and descriptors of its own.
inline const bool under_a_sanitizer = std::getenv("GANGWAY_SANITIZED") != nullptr;

inline gangway::command_result under_ulimit(std::string_view limit, const arguments& given) {
  return in_shell(fmt::format(R"(exec 3>&-; ulimit {} && exec "$@")", limit), given);
}

/// One call of each subcommand that writes files. Each writes more than 1 KiB, and only below `new`.
inline std::vector<arguments> writing_commands(const scratch& folder) {
  std::string edges;
  for (int node = 0; node < 1000; ++node) edges += fmt::format("{} {}\n", node * 1'000'000'007LL, node);
  output_of({"generate", "--dataset", folder.path(), "--nodes", "5000", "--edges", "0"});
  return {{"import", folder.write("list", edges), "--dataset", folder / "new/set"},
          {"import", folder.write("g.graph", "999 0 10\n" + fmt::format("{}", fmt::join(numbers(999, 1), "\n"))),
           "--dataset", folder / "new/set"},
          {"generate", "--dataset", folder / "new/set", "--nodes", "5000", "--edges", "50000", "--chunks", "1"},
          {"partition", "--dataset", folder.path(), "--parts", folder / "new/parts", "-k", "4", "--method", "random"}};
}

}  // namespace support
