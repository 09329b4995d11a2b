#include <limits>
#include <random>

#include "placement/brute_force.hpp"
#include "support/catch.hpp"

namespace {

namespace gw = gangway;

std::vector<gw::node> identical_nodes(int count, const gw::resource_map& resources) {
  std::vector<gw::node> nodes;
  nodes.reserve(count);
  for (int at = 0; at < count; ++at) nodes.push_back({fmt::format("n{}", at), resources});
  return nodes;
}

std::vector<gw::resource_map> bundles_of(const std::string& name, const std::vector<double>& amounts) {
  std::vector<gw::resource_map> bundles;
  bundles.reserve(amounts.size());
  for (const double amount : amounts) bundles.push_back({{name, amount}});
  return bundles;
}

struct random_case {
  std::vector<gw::node> nodes;
  gw::placement_request request;

  explicit random_case(unsigned seed) {
    std::mt19937 random{seed};
    const auto pick = [&]<class T>(std::initializer_list<T> choices) {
      return choices.begin()[random() % choices.size()];
    };
    for (int left = pick({1, 2, 3, 3, 4}); left > 0; --left) {
      nodes.push_back({fmt::format("n{}", left),
                       {{"CPU", pick({4, 6, 6, 10})}, {"GPU", pick({0, 1, 2, 2, 3})}},
                       {{"zone", pick({"a", "a", "b", "c"})}}});
    }
    const bool has_selectors = random() % 3 == 0;
    const double gpus = pick({0, 1, 1});
    for (int left = nodes.size() == 4 ? pick({2, 4, 5}) : pick({1, 3, 4, 5, 6}); left > 0; --left) {
      const gw::resource_map fresh{{"CPU", pick({0.5, 1.0, 2.0, 3.0, 4.0})},
                                   {"GPU", gpus * pick({0.0, 0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 1.0, 2.0})}};
      request.bundles.push_back(request.bundles.empty() || random() % 3 != 0 ? fresh : request.bundles.back());
      if (has_selectors) request.selectors.push_back({{"zone", pick({"a", "!b", "in(a,b)", "!in(c)", "!d", "!d"})}});
    }
    request.strategy = static_cast<gw::strategy>(pick({0, 0, 0, 1, 1, 1, 2, 3}));
  }
};

}  // namespace

TEST_CASE("the solver agrees with brute force on small random clusters") {
  constexpr int cases = 600;
  int placed = 0;
  for (unsigned seed = 0; seed < cases; ++seed) {
    const random_case given{seed};
    const auto sizes = brute_force::possible_sizes(given.nodes, given.request);
    const gw::placement answer = gw::place(given.nodes, given.request);
    INFO("seed " << seed << ": " << answer.reason);
    REQUIRE(answer.outcome == (sizes.empty() ? gw::placement_outcome::never : gw::placement_outcome::placed));
    REQUIRE(answer == gw::place(given.nodes, given.request));
    if (sizes.empty()) continue;
    ++placed;
    const std::size_t best = given.request.strategy == gw::strategy::spread ? *sizes.rbegin() : *sizes.begin();
    REQUIRE(brute_force::nodes_used(given.nodes, given.request, answer).value_or(0) == best);
  }
  CHECK(placed > cases / 4);
  CHECK(placed < cases * 3 / 4);
}

TEST_CASE("amounts are exact, and finer digits are dropped") {
  const auto fits = [](double supply, const std::vector<double>& demands) {
    return gw::place(identical_nodes(1, {{"x", supply}}), {bundles_of("x", demands)}).placed();
  };
  CHECK(fits(10, {9.7, 0.1, 0.2}));
  CHECK_FALSE(fits(10, {5, 5, 0.0001}));
  CHECK(fits(4, {4.00009}));
  CHECK(fits(0.1 + 0.7, {0.8}));
  CHECK(fits(1e14, {1e14 - 1, 1}));
  CHECK_FALSE(fits(1e14, std::vector<double>(100, 1e14)));
}

TEST_CASE("GPU shares are packed even where first fit decreasing fails") {
  const gw::placement_request request{bundles_of("GPU", {0.4, 0.4, 0.3, 0.3, 0.3, 0.3})};
  const auto nodes = identical_nodes(1, {{"GPU", 2}});
  CHECK(brute_force::nodes_used(nodes, request, gw::place(nodes, request)).value_or(0) == 1);
}

TEST_CASE("a custom device kind is tracked per device, like a built-in one") {
  const std::vector<gw::node> nodes{{"a", {{"fpga", 2}, {"tape", 2}}, {}, {"fpga"}, {"tape"}}};
  CHECK(gw::place(nodes, {bundles_of("fpga", {0.6, 0.6})}).bundles[1].devices.at("fpga") == std::vector{1});
  CHECK_FALSE(gw::place(nodes, {bundles_of("fpga", {0.6, 0.6, 0.6})}).placed());
  CHECK_FALSE(gw::place(nodes, {bundles_of("fpga", {1.5})}).placed());
  CHECK_FALSE(gw::place(nodes, {bundles_of("tape", {0.0001})}).placed());
  CHECK_FALSE(gw::place(nodes, {bundles_of("tape", {0.5, 1})}).placed());
}

TEST_CASE("spread gives each node the same number of bundles") {
  const auto answer = gw::place(identical_nodes(3, {{"CPU", 100}}),
                                {bundles_of("CPU", {9, 1, 1, 1, 5, 1, 1, 2, 1}), gw::strategy::spread});
  for (const char* name : {"n0", "n1", "n2"})
    CHECK(std::ranges::count(answer.bundles, name, &gw::placed_bundle::node) == 3);
}

TEST_CASE("a large request needs no budget unless the first arrangement fails") {
  const auto nodes = identical_nodes(500, {{"CPU", 16}, {"GPU", 8}});
  const gw::placement_request request{.bundles = {1000, {{"CPU", 1}, {"GPU", 0.3}}}, .search_budget = 0};
  CHECK(gw::place(nodes, request).bundles.back().node == "n62");
}

TEST_CASE("an exhausted search budget is distinguished from an infeasible request") {
  const auto nodes = identical_nodes(2, {{"CPU", 10}});
  gw::placement_request request{.bundles = bundles_of("CPU", {4, 4, 3, 3, 3, 3}), .search_budget = 1};
  CHECK(gw::place(nodes, request).outcome == gw::placement_outcome::budget_spent);
  request.search_budget = 1000;
  CHECK(gw::place(nodes, request).placed());
  request.bundles = bundles_of("CPU", {7, 7, 4});
  CHECK(gw::place(nodes, request).outcome == gw::placement_outcome::never);
}

TEST_CASE("the reason says which bundle lacks what") {
  const auto why = [](const gw::placement_request& request) {
    return gw::place(identical_nodes(2, {{"CPU", 10}, {"GPU", 2}}), request).reason;
  };
  CHECK(why({{{{"CPU", 1}}, {{"cpu", 1}}}}) == "bundle 1 {cpu=1} lacks cpu: no node has any (did you mean CPU?)");
  CHECK(why({bundles_of("GPU", {1, 4})}) == "bundle 1 {GPU=4} lacks GPU: no node has more than 2");
  CHECK(why({bundles_of("CPU", {6, 6, 6})}) ==
        "bundle 2 {CPU=6} lacks room: the nodes can hold only 2 of 3 identical bundles");
  CHECK_CONTAINS(why({bundles_of("GPU", {2, 2, 1})}), "bundle 2 {GPU=1} lacks GPU: the bundles need 5 in all");
  CHECK_CONTAINS(why({bundles_of("CPU", {7, 7, 4})}), "bundle 2 {CPU=4} lacks room in every arrangement");
  CHECK_CONTAINS(why({bundles_of("CPU", {6, 6}), gw::strategy::strict_pack}), "bundle 1 {CPU=6} lacks CPU");
  CHECK_CONTAINS(why({bundles_of("CPU", {1, 1, 1}), gw::strategy::strict_spread}),
                 "bundle 2 {CPU=1} lacks a node of its own");
  CHECK_CONTAINS(why({bundles_of("CPU", {1}), {}, {{{"gangway/node-id", "n7"}}}}),
                 "on gangway/node-id=n7 lacks a node with those labels");
  CHECK(why({bundles_of("CPU", {1}), {}, {{{"gangway/node-id", "n1"}}}}).empty());
}

TEST_CASE("an invalid request is rejected, and the error names the bundle and the resource") {
  const auto error_for = [](const gw::placement_request& request, const std::vector<gw::node>& nodes = {}) {
    const gw::error thrown = support::error_of([&] { gw::place(nodes, request); });
    CHECK(thrown.code() == gw::errc::invalid_argument);
    return std::string{thrown.what()};
  };
  using limits = std::numeric_limits<double>;
  const std::vector<std::pair<std::string, double>> amounts{{"CPU", -1},
                                                            {"CPU", 0.00001},
                                                            {"GPU", 1.5},
                                                            {"neuron_cores", 0.5},
                                                            {"TPU", 3},
                                                            {"bundle", 1},
                                                            {"CPU", limits::quiet_NaN()},
                                                            {"CPU", limits::infinity()}};
  for (const auto& [name, amount] : amounts) {
    CHECK_CONTAINS(error_for({{{{"CPU", 1}}, {{name, amount}}}}),
                   fmt::format("bundle 1 asks for {} of \"{}\"", amount, name));
  }
  const auto one = bundles_of("CPU", {1});
  CHECK_CONTAINS(error_for({}), "but has 0");
  CHECK_CONTAINS(error_for({bundles_of("CPU", {0})}), "bundle 0 requests no resources");
  CHECK_CONTAINS(error_for({one, {}, std::vector<gw::label_map>(2)}), "1 bundles but 2 selectors");
  for (const char* text : {"in()", "in(a", "-a", "a b", "!!a"})
    CHECK_CONTAINS(error_for({one, {}, {{{"k", text}}}}), "invalid selector");
  CHECK_CONTAINS(error_for({one, {}, {{{"a/b/c", "v"}}}}), "invalid selector");
  CHECK_CONTAINS(error_for({one}, {{"a"}, {"a"}}), "two nodes are named");
  CHECK_CONTAINS(error_for({one}, identical_nodes(1, {{"GPU", 1.5}})), "must be a whole number");
  CHECK_CONTAINS(error_for({one}, {{"a", {}, {{"k", "a b"}}}}), "invalid label");
  CHECK(gw::parse_strategy(" Strict-Pack") == gw::strategy::strict_pack);
  CHECK_CONTAINS(support::error_of([] { gw::parse_strategy("tight"); }).what(), "\"tight\"");
}
