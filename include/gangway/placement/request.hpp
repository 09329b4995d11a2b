#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/node.hpp>

namespace gangway {

enum class strategy : std::uint8_t {
  pack,           ///< On the fewest nodes.
  spread,         ///< On the most nodes, evenly.
  strict_pack,    ///< All on one node.
  strict_spread,  ///< No two on one node.
};

namespace detail {

/// Reads a strategy's name in either case, with `_` or `-`.
inline strategy parse_strategy(std::string_view text) {
  constexpr std::array<std::string_view, 4> names{"pack", "spread", "strict_pack", "strict_spread"};
  std::string name = lower_case(trim(text));
  std::ranges::replace(name, '-', '_');
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at] == name) return static_cast<strategy>(at);
  }
  fail(errc::invalid_argument, "a strategy is pack, spread, strict_pack or strict_spread, but this is {}",
       excerpt(text));
}

}  // namespace detail

/// Bundles that are reserved together or not at all. Each lies wholly on one node.
struct placement_request {
  std::vector<resource_map> bundles;
  gangway::strategy strategy = gangway::strategy::pack;
  std::vector<label_map> selectors;  ///< None, or one for each bundle.
  std::string name;                  ///< Unique in its ledger, unless empty.
  bool detached = false;             ///< It outlives its handle and its client, until somebody removes it.
  bool release_on_loss = false;      ///< Losing a node frees every bundle, and the whole group is placed again.
  /// How many more tries the solver makes once its first arrangement has failed.
  std::int64_t search_budget = 2'000'000;
};

}  // namespace gangway
