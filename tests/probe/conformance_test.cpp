// The suite must fail the probes that deserve it.
#include <atomic>
#include <functional>

#include "fake_host.hpp"

using namespace support;

namespace {

struct improvised_probe {
  std::function<gw::inventory(const gw::probe_context&)> detect;
};

gw::inventory cards(const std::string& first, const std::string& second) {
  return {.pools = {{.kind = "card", .variable = "CARDS", .devices = {{.id = first}, {.id = second}}}}};
}

std::string breach_by(const decltype(improvised_probe::detect)& detect) {
  const fake_host host;
  host.install("list-cards", "true");
  const auto thrown =
      error_of([&] { gw::testing::check_probe(improvised_probe{detect}, host.context(), {{"card", 2}}); });
  CHECK(thrown.code() == gw::errc::mismatch);
  return thrown.what();
}

}  // namespace

TEST_CASE("the suite names the rule that a probe breaks") {
  using context = const gw::probe_context&;
  CHECK_CONTAINS(breach_by([](context) { return gw::inventory{}; }), "finds what is there");
  CHECK_CONTAINS(breach_by([](context) { return cards("a", "a"); }), "comes twice");
  std::atomic<int> calls = 0;
  CHECK_CONTAINS(breach_by([&](context) { return ++calls % 2 == 0 ? cards("a", "b") : cards("b", "a"); }),
                 "same order");
  CHECK_CONTAINS(breach_by([](context host) { return host.variable("CARDS") ? gw::inventory{} : cards("a", "b"); }),
                 "leaves the visibility variable");
  CHECK_CONTAINS(breach_by([](context) { return cards("a", " b"); }), "mean the same in its variable");
  CHECK_CONTAINS(breach_by([](context) { return cards("a", "b"); }), "no hardware is no devices");
  const auto silent = [](context host) {
    const auto result = host.run({.program = host.root / "bin/list-cards"}, host.until);
    return result.status.success() ? cards("a", "b") : gw::inventory{};
  };
  CHECK_CONTAINS(breach_by(silent), "a failure has a reason");
}
