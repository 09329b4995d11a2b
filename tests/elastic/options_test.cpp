// The public helpers for `job_options`.

#include <gangway/elastic/options.hpp>
#include <gangway/elastic/validate.hpp>

#include "support/catch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;

TEST_CASE("listen_on takes a port with or without an address") {
  const auto [text, address] = GENERATE(
      table<std::string, std::string>({{"80", "::"}, {":80", "::"}, {"10.0.0.1:80", "10.0.0.1"}, {"[::1]:80", "::1"}}));
  gw::job_options options;
  options.listen_on(text);
  CHECK(options.listen_address == address);
  CHECK(options.listen_port == 80);
}

TEST_CASE("listen_on rejects text without a valid port") {
  const char* text = GENERATE("", "host", "host:", "70000", "[::1]");
  CHECK_CONTAINS(support::error_of([&] { gw::job_options{}.listen_on(text); }).what(), "PORT or ADDRESS:PORT");
}

TEST_CASE("group sizes are rounded to the size multiple") {
  const gw::role sizes =
      gw::roles_of({.min_workers = 3, .max_workers = 9, .start_workers = 5, .size_multiple = 2}).at(0);
  CHECK(gw::workers_needed(sizes, false) == 4);
  CHECK(gw::workers_needed(sizes, true) == 6);
  CHECK(gw::fitting_size(sizes, 7) == 6);
  CHECK(gw::fitting_size(sizes, 100) == 8);
}

TEST_CASE("validate names the wrong values") {
  const auto message = [](const gw::job_options& options) {
    return std::string{support::error_of([&] { gw::validate(options); }).what()};
  };
  CHECK_NOTHROW(gw::validate({}));
  CHECK_CONTAINS(message({.min_workers = 3, .max_workers = 2}), "under the minimum (2 < 3)");
  CHECK_CONTAINS(message({.backoff = 0s}), "backoff must lie between a millisecond and 50 years, but is 0 s");
  CHECK_CONTAINS(message({.cooldown = gw::cooldown_range{2s, 1s}}), "cooldown");
}

}  // namespace
