#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>
#include <unordered_map>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using support::error_of;

namespace {

/// Simulates device memory, which only a hook can reach.
struct device_buffer {
  std::unique_ptr<std::array<char, 4>> memory = std::make_unique<std::array<char, 4>>();
};
void save_state(gw::state_writer& out, const device_buffer& buffer) {
  std::memcpy(out.bytes(4).data(), buffer.memory->data(), 4);
}
void load_state(gw::state_reader& in, device_buffer& buffer) {
  std::memcpy(buffer.memory->data(), in.bytes(4).data(), 4);
}

/// Has every kind of field that the layout defines. The checkpoint in data/ holds one, so it must not change.
struct model {
  std::int32_t step = 0;
  std::vector<double> weights;
  std::map<std::string, std::optional<std::int16_t>> names;
  std::tuple<std::set<char>, std::vector<bool>, std::deque<std::string>> rest;
  gw::work_items items;
  device_buffer device;
  int loads = 0;

  void save(gw::state_writer& out) const { out(step, weights, names, rest, items, device); }
  void load(gw::state_reader& in) {
    in(step, weights, names, rest, items, device);
    ++loads;
  }
  auto fields() const { return std::tuple{step, weights, names, rest, items.count(), *device.memory}; }
};

model filled_model() {
  model made{7, {0.5, -2}, {{"a", 3}, {"b", {}}}, {{'x', 'y'}, {true, false}, {"p", ""}}, gw::work_items{9}};
  *made.device.memory = {'g', 'p', 'u', '!'};
  return made;
}

/// Forms a group with one member for each state, syncs, and runs `body` on every member.
template <class T, class Body>
void regroup(const std::vector<gw::state<T>*>& members, Body body, const gw::detail::sync_options& options = {}) {
  gw::run_threads<gw::transport::inproc>(static_cast<int>(members.size()), [&](gw::process_group& group) {
    auto& mine = *members[group.rank()];
    gw::detail::private_access::sync(mine, group, options);
    body(mine, group);
  });
}

constexpr auto idle = [](auto& /*state*/, auto& /*group*/) {};
constexpr auto count_one = [](gw::state<int>& state, auto& /*group*/) {
  ++*state;
  state.commit();
};

std::set<std::string> files_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) names.insert(entry.path().filename());
  return names;
}

}  // namespace

TEST_CASE("a job starts from rank 0's value, and restore goes back to the last commit") {
  gw::state<model> first{filled_model()};
  gw::state<model> second;
  CHECK(error_of([&] { first.restore(); }).code() == gw::errc::invalid_argument);
  CHECK(error_of([&] { first.commit(); }).code() == gw::errc::invalid_argument);
  regroup<model>({&first, &second}, [](auto& state, auto& /*group*/) {
    state.commit();
    *state = {};
  });
  second.restore();
  CHECK(second->fields() == filled_model().fields());
  CHECK(second.commits() == 1);
}

TEST_CASE("newcomers receive the newest commit, whichever rank holds it") {
  std::array<gw::state<int>, 7> states;
  regroup<int>({&states[0], &states[5]}, count_one);
  regroup<int>({&states[5]}, count_one);
  *states[5] = 99;
  regroup<int>({&states[0], &states[1], &states[2], &states[3], &states[4], &states[5], &states[6]}, idle);
  for (const auto& state : states) CHECK(std::pair{*state, state.commits()} == std::pair<int, std::uint64_t>{2, 2});
}

TEST_CASE("a member that missed a regrouping discards a commit that the job has abandoned") {
  gw::state<int> stale;
  gw::state<int> current;
  regroup<int>({&stale, &current}, [&](auto& state, auto& group) {
    if (&state == &current) return;
    *state = 100;
    try {
      state.commit();
    } catch (const gw::error&) {  // Ignored: the other member has left.
      group.revoke({gw::errc::revoked, "done"});
    }
  });
  REQUIRE(stale.commits() == 1);
  regroup<int>({&current}, idle);
  regroup<int>({&stale, &current}, idle);
  CHECK(*stale == 0);
  CHECK(*current == 0);
}

TEST_CASE("a roster change pending on one member interrupts that commit on all, and members that stay load nothing") {
  std::array<gw::state<model>, 3> states;
  std::atomic<int> asked = 0;
  std::atomic<int> interrupted = 0;
  const auto train = [&](auto& state, auto& /*group*/) {
    try {
      for (; ++state->step < 100; state->loads = 0) state.commit();
    } catch (const gw::roster_change&) {
      ++interrupted;
    }
  };
  regroup<model>({&states[0], &states[1]}, train, {.change_pending = [&] { return ++asked == 5; }});
  CHECK(interrupted == 2);
  regroup<model>({&states[2], &states[1], &states[0]}, idle);
  for (const auto& state : states) CHECK(state->step == 3);
  CHECK(std::array{states[0]->loads, states[1]->loads, states[2]->loads} == std::array{0, 0, 1});
}

TEST_CASE("old and new members iterate over an unordered map in the same order") {
  using table = std::unordered_map<int, int>;
  const int entries = GENERATE(2, 4, 13, 300);
  std::array<gw::state<table>, 3> states;
  states[2]->reserve(77);
  const auto fill = [&](auto& state, auto& /*group*/) {
    state->reserve(5000);
    for (int key = 0; key < entries; ++key) state->emplace(key * key, key);
    CHECK_THROWS_AS(state.commit(), gw::roster_change);
  };
  regroup<table>({&states[0]}, fill, {.change_pending = [] { return true; }});
  regroup<table>({&states[0], &states[1], &states[2]}, idle);
  REQUIRE(std::ssize(*states[0]) == entries);
  for (const auto& state : states) CHECK(std::ranges::equal(*state, *states[0]));
}

TEST_CASE("a revoked group cannot commit, unequal states are refused, and a lost state does not start over") {
  gw::state<int> alone;
  const auto commit_when_revoked = [](auto& state, auto& group) {
    group.revoke({gw::errc::revoked, "evicted"});
    state.commit();
  };
  CHECK(error_of([&] { regroup<int>({&alone}, commit_when_revoked); }).code() == gw::errc::revoked);
  CHECK(alone.commits() == 0);

  std::array<gw::state<std::string>, 2> texts;
  const auto diverge = [](auto& state, auto& group) {
    state->resize(group.rank());
    state.commit();
  };
  CHECK(error_of([&] { regroup<std::string>({&texts[0], &texts[1]}, diverge); }).code() == gw::errc::mismatch);

  gw::state<int> newcomer;
  CHECK_CONTAINS(error_of([&] { regroup<int>({&newcomer}, idle, {.must_resume = true}); }).what(), "state is lost");
}

namespace {

struct tally {
  gw::work_items items{600};
  std::array<int, 600> times_counted{};
};

/// A job whose groups are revoked at random moments, and whose members are then dropped and added at random.
class faulty_job {
 public:
  explicit faulty_job(unsigned seed) : random_{seed} { members_.resize(3); }

  /// Runs one generation. True if it finished the work.
  bool run_generation() {
    for (auto& member : members_) member = member ? std::move(member) : std::make_unique<gw::state<tally>>();
    const int size = static_cast<int>(members_.size());
    const int victim = pick(size);
    const auto delay = std::chrono::microseconds{pick(1 << pick(13))};
    const std::uint64_t promised = acknowledged_;
    try {
      gw::run_threads<gw::transport::inproc>(size, [&](gw::process_group& group) {
        std::promise<void> over;
        const std::jthread revoker{[&, ended = over.get_future()] {
          if (group.rank() != victim || ended.wait_for(delay) == std::future_status::ready) return;
          group.revoke({gw::errc::peer_lost, "injected fault", victim});
        }};
        const auto signals_on_exit = std::move(over);
        work(*members_[group.rank()], group, promised);
      });
      return true;
    } catch (const gw::error& lost) {
      REQUIRE(lost.code() == gw::errc::peer_lost);
    }
    reshuffle();
    return false;
  }

  const auto& members() const { return members_; }
  std::atomic<bool> lost_a_commit = false;

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }

  void work(gw::state<tally>& state, gw::process_group& group, std::uint64_t promised) {
    state.sync(group);
    if (state.commits() < promised) lost_a_commit = true;
    while (!state->items.done()) {
      std::array<int, 600> counted{};
      for (const auto item : state->items.take(group, 7)) ++counted.at(item);
      group.allreduce(counted, gw::sum);
      std::ranges::transform(counted, state->times_counted, state->times_counted.begin(), std::plus{});
      state.commit();
      const std::scoped_lock lock{mutex_};
      acknowledged_ = std::max(acknowledged_, state.commits());
      if (acknowledged_ == state.commits()) holders_ = addresses();
    }
  }

  std::set<const void*> addresses() const {
    std::set<const void*> all;
    for (const auto& member : members_) all.insert(member.get());
    return all;
  }

  /// Any member of the group that made the last acknowledged commit must be enough to preserve it.
  void reshuffle() {
    std::ranges::shuffle(members_, random_);
    std::ranges::partition(members_, [&](const auto& member) { return holders_.contains(member.get()); });
    members_.resize(1 + pick(static_cast<int>(members_.size())));
    std::erase_if(holders_, [left = addresses()](const void* each) { return !left.contains(each); });
    members_.resize(std::min<std::size_t>(members_.size() + pick(4), 6));
    std::ranges::shuffle(members_, random_);
  }

  std::mt19937 random_;
  std::vector<std::unique_ptr<gw::state<tally>>> members_;
  std::mutex mutex_;
  std::uint64_t acknowledged_ = 0;  ///< The newest commit that has returned on any member.
  std::set<const void*> holders_;
};

}  // namespace

TEST_CASE("no commit is lost and each item counts once, whenever groups are revoked") {
  int revocations = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    faulty_job job{seed};
    while (!job.run_generation()) REQUIRE(++revocations < 100'000);
    CHECK_FALSE(job.lost_a_commit);
    for (const auto& member : job.members()) CHECK(std::ranges::count((*member)->times_counted, 1) == 600);
  }
  CHECK(revocations >= 20);
}

TEST_CASE("a job resumes from its newest checkpoint at another size, whichever host has it") {
  const support::scratch folder;
  gw::state<int> writer{0, {.folder = folder / "a", .interval = 0s}};
  for (int n = 0; n < 4; ++n) regroup<int>({&writer}, count_one);
  CHECK(files_in(folder / "a") ==
        std::set<std::string>{"commit-000000000003.checkpoint", "commit-000000000004.checkpoint"});

  gw::state<int> elsewhere{-1, {.folder = folder / "b"}};
  gw::state<int> reader{-1, {.folder = folder / "a"}};
  gw::state<int> without{-1};
  regroup<int>({&elsewhere, &reader, &without}, count_one, {.must_resume = true});
  CHECK(std::pair{*without, without.commits()} == std::pair<int, std::uint64_t>{5, 5});
  CHECK(files_in(folder / "b").empty());

  regroup<int>({&elsewhere}, [](auto& state, auto& /*group*/) { state.checkpoint(); });
  CHECK_THROWS_AS(regroup<int>({&elsewhere}, count_one, {.change_pending = [] { return true; }}), gw::roster_change);
  CHECK(files_in(folder / "b") ==
        std::set<std::string>{"commit-000000000006.checkpoint", "commit-000000000007.checkpoint"});
}

TEST_CASE("a checkpoint written by release 0.1 opens, and is what would be written today") {
  const std::string name = "commit-000000000001.checkpoint";
  const auto fixture = support::contents_of(GANGWAY_SOURCE_DIR "/tests/state/data/" + name);
  const support::scratch folder;
  gw::state<model> written{filled_model(), {.folder = folder / "new", .version = 2}};
  regroup<model>({&written}, [](auto& state, auto& /*group*/) { state.checkpoint(); });
  CHECK(support::contents_of(folder / "new" / name) == fixture);

  folder.write("old/" + name, fixture);
  gw::state<model> resumed{{}, {.folder = folder / "old", .version = 2}};
  regroup<model>({&resumed}, idle);
  CHECK(resumed->fields() == filled_model().fields());
}

TEST_CASE("a checkpoint that is damaged or does not match the state is an error that names the file") {
  const support::scratch folder;
  const std::string name = "commit-000000000001.checkpoint";
  gw::state<int> writer{0, {.folder = folder.path(), .interval = 0s, .version = 1}};
  regroup<int>({&writer}, count_one);
  const auto error_text = [&]<class T>(T initial, std::uint32_t version) {
    gw::state<T> first{initial, {.folder = folder.path(), .version = version}};
    gw::state<T> second{initial};
    std::string text = error_of([&] { regroup<T>({&second, &first}, idle); }).what();
    CHECK_CONTAINS(text, name);
    return text;
  };
  CHECK_CONTAINS(error_text(0, 0), "supports only up to 0");
  CHECK_CONTAINS(error_text(0, 2), "needs a load hook");
  CHECK_CONTAINS(error_text(0.0, 1), "read past the end (8 bytes wanted, 4 left)");
  CHECK_CONTAINS(error_text('c', 1), "left 3 bytes unread");

  const std::string good = support::contents_of(folder / name);
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] ^= 0x40;
    for (const auto& bad : {flipped, good.substr(0, at)}) {
      folder.write(name, bad);
      error_text(0, 1);
    }
  }

  gw::state<int> unwritable{0, {.folder = folder / name / "below a file"}};
  CHECK(error_of([&] { regroup<int>({&unwritable}, idle); }).code() == gw::errc::bad_input);
}

TEST_CASE("a load hook reads an older version of its state, on newcomers too") {
  struct grown {
    int step = 0;
    int added_in_version_1 = -1;
    void save(gw::state_writer& out) const { out(step, added_in_version_1); }
    void load(gw::state_reader& in) { in.version() == 0 ? in(step) : in(step, added_in_version_1); }
  };
  const support::scratch folder;
  gw::state<int> old{41, {.folder = folder.path(), .interval = 0s}};
  regroup<int>({&old}, count_one);
  gw::state<grown> reader{{}, {.folder = folder.path(), .version = 1}};
  gw::state<grown> newcomer{{}, {.version = 1}};
  regroup<grown>({&reader, &newcomer}, idle);
  CHECK(std::pair{newcomer->step, newcomer->added_in_version_1} == std::pair{42, -1});
}
