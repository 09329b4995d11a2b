#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include <gangway/elastic/sampler.hpp>

#include "handles.hpp"

namespace gw = gangway;
using namespace c_api;

gangway_status gangway_sampler_init(gangway_sampler* sampler, int64_t count, uint64_t seed, bool shuffle) {
  return guarded([&] {
    if (count < 1) refuse(fmt::format("a sampler needs at least 1 item, not {}", count));
    const gw::sampler endless{count, {std::numeric_limits<std::int64_t>::max(), seed, shuffle}};
    required(sampler, "sampler") = std::bit_cast<gangway_sampler>(endless);
  });
}

gangway_status gangway_sampler_take(gangway_sampler* sampler, const gangway_group* group, int64_t round_size,
                                    int64_t* items, size_t* count) {
  return guarded([&] {
    auto position = std::bit_cast<gw::sampler>(required(sampler, "sampler"));
    const auto share = position.take(members_of(group), round_size);
    std::ranges::copy(share, &required(items, "items"));
    required(count, "count") = share.size();
    *sampler = std::bit_cast<gangway_sampler>(position);
  });
}

int64_t gangway_sampler_epoch(const gangway_sampler* sampler) { return std::bit_cast<gw::sampler>(*sampler).epoch(); }

int64_t gangway_sampler_taken(const gangway_sampler* sampler) { return std::bit_cast<gw::sampler>(*sampler).taken(); }
