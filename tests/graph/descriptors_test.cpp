// The command under a low limit on open files.
#include <filesystem>

#include "graph/resource_limits.hpp"
#include "support/catch.hpp"

using namespace support;

TEST_CASE("under any descriptor limit, a command either succeeds, or reports the limit and leaves no files") {
  SKIP_UNLESS(!under_a_sanitizer, "a sanitizer needs descriptors of its own");
  const scratch folder;
  for (const auto& given : writing_commands(folder)) {
    for (int descriptors = 4;; ++descriptors) {
      CAPTURE(given, descriptors);
      const auto result = under_ulimit(fmt::format("-n {}", descriptors), given);
      if (result.status.success()) break;
      REQUIRE(descriptors < 32);
      CHECK_CONTAINS(result.errors, "Too many open files");
      CHECK_FALSE(exists(folder / "new"));
    }
    CHECK(remove_all(folder / "new") > 2);
  }
}
