// The probe conformance suite must reject probes that break the contract.
#include <atomic>
#include <functional>

#include "fake_host.hpp"

using namespace support;

namespace {

struct function_probe {
  std::function<gw::inventory(const gw::probe_context&)> detect;
};

gw::inventory cards(const std::string& first, const std::string& second) {
  return {.pools = {{.kind = "card", .variable = "CARDS", .devices = {{.id = first}, {.id = second}}}}};
}

std::string violation_by(const decltype(function_probe::detect)& detect) {
  const fake_host host;
  host.install("list-cards", "true");
  const auto thrown =
      error_of([&] { gw::testing::check_probe(function_probe{detect}, host.context(), {{"card", 2}}); });
  CHECK(thrown.code() == gw::errc::mismatch);
  return thrown.what();
}

}  // namespace

TEST_CASE("the suite names the rule that a probe breaks") {
  using context = const gw::probe_context&;
  CHECK_CONTAINS(violation_by([](context) { return gw::inventory{}; }), "finds the expected resources");
  CHECK_CONTAINS(violation_by([](context) { return cards("a", "a"); }), "is duplicated");
  std::atomic<int> calls = 0;
  CHECK_CONTAINS(violation_by([&](context) { return ++calls % 2 == 0 ? cards("a", "b") : cards("b", "a"); }),
                 "same order");
  CHECK_CONTAINS(violation_by([](context host) { return host.variable("CARDS") ? gw::inventory{} : cards("a", "b"); }),
                 "leaves the visibility variable");
  CHECK_CONTAINS(violation_by([](context) { return cards("a", " b"); }), "survive a round trip");
  CHECK_CONTAINS(violation_by([](context) { return cards("a", "b"); }), "without the hardware");
  const auto silent = [](context host) {
    const auto result = host.run({.program = host.root / "bin/list-cards"}, host.until);
    return result.status.success() ? cards("a", "b") : gw::inventory{};
  };
  CHECK_CONTAINS(violation_by(silent), "a failing tool causes a warning");
}
