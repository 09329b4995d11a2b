// Checkpoints that a release wrote must open, whole, in every later one.
#include <filesystem>
#include <string>

#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "stored_shards.hpp"
#include "stored_values.hpp"
#include "support/catch.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;

/// Resumes two members from a copy of the named checkpoint, runs `next` on both, and gives each one's value.
template <class T, class Next>
std::array<T, 2> resume(const std::string& name, std::uint32_t version, Next next) {
  const support::scratch folder;
  std::filesystem::copy(GANGWAY_SOURCE_DIR "/tests/stored/release-0.1/checkpoints/" + name, folder.path());
  std::array<T, 2> values;
  std::array<std::uint64_t, 2> commits{};
  gw::run_threads<gw::transport::inproc>(2, [&](gw::process_group& group) {
    gw::state<T> state{{}, {.folder = folder.path(), .version = version}};
    state.sync(group);
    commits[group.rank()] = state.commits();
    next(state, group);
    values[group.rank()] = *state;
  });
  CHECK(commits == std::array<std::uint64_t, 2>{3, 3});
  return values;
}

template <class T>
void check_opens(const std::string& name, std::uint32_t version, const T& expected) {
  // Committing and restoring shows that nothing is lost on the way into the current format either.
  const auto values = resume<T>(name, version, [](gw::state<T>& state, gw::process_group& /*group*/) {
    state.commit();
    *state = {};
    state.restore();
  });
  for (const T& value : values) CHECK(bool{value == expected});
}

TEST_CASE("a stored checkpoint with nested hooks opens") { check_opens("network", 4, stored::sample_network()); }

TEST_CASE("a stored checkpoint of a plain struct whose member has hooks opens") {
  check_opens("plain", 0, stored::sample_plain());
}

TEST_CASE("a stored checkpoint of maps opens") { check_opens("maps", 0, stored::sample_maps()); }

TEST_CASE("stored work items resume, and each counts once") {
  const auto finish = [](gw::state<stored::search>& state, gw::process_group& group) {
    while (!state->items.done()) {
      long found = 0;
      for (const auto item : state->items.take(group, 64)) found += item;
      group.allreduce(found, gw::sum);
      state->found += found;
      state.commit();
    }
  };
  for (const auto& value : resume<stored::search>("search", 0, [](auto& /*state*/, auto& /*group*/) {})) {
    CHECK(value.items.taken() == 300);
  }
  for (const auto& value : resume<stored::search>("search", 0, finish)) CHECK(value.found == 999 * 1000 / 2);
}

TEST_CASE("a stored checkpoint with shards opens at another size") {
  const support::scratch folder;
  std::filesystem::copy(GANGWAY_SOURCE_DIR "/tests/stored/format-3/checkpoints/shards", folder.path(),
                        std::filesystem::copy_options::recursive);
  const auto check = [&](gw::process_group& group) {
    stored::shards saved{folder.path()};
    saved.steps.sync(group);
    EXPECT(*saved.steps == 3 && saved.layers.owned().size() == 1);
    const int shard = saved.layers.owned().front();
    EXPECT(saved.layers.get(shard) == stored::layer{std::to_string(shard), {1, 2, 3}});
    const std::vector<std::int64_t> keys{0, 1, 3, 7, 8, 9};
    EXPECT(saved.by_range.read(keys) == std::vector<std::int16_t>{6, 100, 306, 706, 800, 906});
    EXPECT(saved.by_hash.read(keys) == std::vector<float>{6, 0.5, 7.5, 9.5, 4, 10.5});
  };
  CHECK_NOTHROW(gw::run_threads<gw::transport::inproc>(3, check));
}

}  // namespace
