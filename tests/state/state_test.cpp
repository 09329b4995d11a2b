#include <atomic>
#include <cmath>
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
constexpr auto save_one = [](gw::state<int>& state, auto& /*group*/) {
  ++*state;
  state.checkpoint();
};

/// The commit numbers of a folder's checkpoints.
std::set<int> commits_in(const std::filesystem::path& folder) {
  std::set<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".checkpoint")) numbers.insert(std::stoi(name.substr(name.find("commit-") + 7)));
  }
  return numbers;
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
  regroup<int>({&stale, &current}, [&](auto& state, auto& /*group*/) { state.detach(); });
  regroup<int>({&stale}, count_one);
  regroup<int>({&current}, idle);
  regroup<int>({&current}, idle);
  regroup<int>({&stale, &current}, idle);
  CHECK(*stale == 0);
  CHECK(*current == 0);
}

TEST_CASE("a commit that one member never reached, or whose save hook throws, leaves the one before intact") {
  struct fragile {
    int step = 0;
    void save(gw::state_writer& out) const {
      out(step);
      if (step < 0) throw gw::error{gw::errc::system, "the device is gone"};
    }
    void load(gw::state_reader& in) { in(step); }
  };
  const int unfinished = GENERATE(2, -1);
  gw::state<fragile> ahead;
  gw::state<fragile> absent;
  error_of([&] {
    regroup<fragile>({&ahead, &absent}, [&](auto& state, auto& /*group*/) {
      state->step = 1;
      state.commit();
      if (&state == &absent) return;
      state->step = unfinished;
      state.commit();
    });
  });
  regroup<fragile>({&ahead}, idle);
  CHECK(std::pair{ahead->step, ahead.commits()} == std::pair<int, std::uint64_t>{1, 1});
}

TEST_CASE("replicas that differ are named and never saved, unless rank 0's value is to be taken") {
  const auto replicas = GENERATE(gw::replica_check::must_match, gw::replica_check::take_rank_0);
  const support::scratch folder;
  std::deque<gw::state<double>> states;
  for (int rank = 0; rank < 5; ++rank)
    states.emplace_back(0.0, gw::checkpoint_options{.folder = folder.path(), .replicas = replicas});
  const auto diverge = [&] {
    regroup<double>({&states[0], &states[1], &states[2], &states[3], &states[4]}, [](auto& state, auto& group) {
      *state = group.rank() % 3 == 0 ? std::nextafter(1.0, 2.0) : 1.0;
      state.checkpoint();
    });
  };
  if (replicas == gw::replica_check::take_rank_0) {
    diverge();
    for (const auto& state : states) CHECK(*state == std::nextafter(1.0, 2.0));
    CHECK(commits_in(folder.path()) == std::set{1});
    return;
  }
  const gw::error refusal = error_of(diverge);
  CHECK(refusal.code() == gw::errc::mismatch);
  CHECK_CONTAINS(refusal.what(), "the state of ranks 0, 3 differs from that of rank 1");
  states[3].restore();
  CHECK(std::pair{*states[3], states[3].commits()} == std::pair<double, std::uint64_t>{0, 0});
  CHECK(commits_in(folder.path()).empty());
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

TEST_CASE("each distinct folder gets a checkpoint, and a job resumes from the newest, whichever host has it") {
  const support::scratch folder;
  gw::state<int> first{0, {.folder = folder / "a"}};
  gw::state<int> neighbor{0, {.folder = folder / "a"}};
  gw::state<int> remote{0, {.folder = folder / "b"}};
  for (int n = 0; n < 3; ++n) regroup<int>({&first, &neighbor, &remote}, save_one);
  regroup<int>({&neighbor}, save_one);
  CHECK(commits_in(folder / "a") == std::set{3, 4});
  CHECK(commits_in(folder / "b") == std::set{2, 3});

  gw::state<int> behind{-1, {.folder = folder / "b"}};
  gw::state<int> ahead{-1, {.folder = folder / "a"}};
  gw::state<int> without{-1};
  regroup<int>({&behind, &ahead, &without}, count_one, {.must_resume = true});
  CHECK(std::pair{*without, without.commits()} == std::pair<int, std::uint64_t>{5, 5});
}

TEST_CASE("the checkpoint of a member that the job went on without never beats the job's") {
  const support::scratch folder;
  gw::state<int> evicted{0, {.folder = folder / "a"}};
  gw::state<int> kept{0, {.folder = folder / "b"}};
  regroup<int>({&evicted, &kept}, [&](auto& state, auto& /*group*/) {
    for (*state = 100; state.commits() < 5;) state.commit();
  });
  regroup<int>({&evicted}, [](auto& state, auto& /*group*/) {
    while (state.commits() < 20) state.checkpoint();
  });
  regroup<int>({&kept}, idle);
  regroup<int>({&kept}, [](auto& state, auto& /*group*/) {
    *state = 7;
    state.checkpoint();
  });
  gw::state<int> one{0, {.folder = folder / "a"}};
  gw::state<int> other{0, {.folder = folder / "b"}};
  regroup<int>({&one, &other}, idle);
  CHECK(std::pair{*one, one.commits()} == std::pair<int, std::uint64_t>{7, 6});
}

TEST_CASE("a periodic checkpoint is finished by the time that its state is destroyed") {
  const support::scratch folder;
  {
    gw::state<int> state{0, {.folder = folder.path(), .interval = 0s}};
    for (int n = 0; n < 4; ++n) regroup<int>({&state}, count_one);
  }
  CHECK(commits_in(folder.path()).contains(4));
}

TEST_CASE("a checkpoint that cannot be written throws on every member, and its commit counts") {
  const support::scratch folder;
  gw::state<int> healthy{0, {.folder = folder / "a"}};
  gw::state<int> broken{0, {.folder = folder / "b"}};
  std::atomic<int> told = 0;
  regroup<int>({&healthy, &broken}, [&](auto& state, auto& group) {
    if (&state == &broken) {
      remove(folder / "b");
      folder.write("b", "");
    }
    try {
      state.checkpoint();
    } catch (const gw::error& cause) {
      told += cause.rank() == 1 ? 1 : 0;
    }
    if (&state == &broken) remove(folder / "b");
    group.barrier();
  });
  CHECK(told == 2);
  CHECK(healthy.commits() == 1);
}

TEST_CASE("a job that began afresh never falls back on the checkpoint of an earlier run") {
  const support::scratch folder;
  gw::state<int> earlier{41, {.folder = folder.path()}};
  regroup<int>({&earlier}, [](auto& state, auto& /*group*/) { state.checkpoint(); });
  gw::state<int> replacement{0, {.folder = folder.path(), .resume = gw::resume_mode::never}};
  const auto resume = [&] { regroup<int>({&replacement}, idle, {.must_resume = true, .run = 1}); };
  CHECK_CONTAINS(error_of(resume).what(), "state is lost");
}

TEST_CASE("a checkpoint written by release 0.1 opens") {
  const std::string name = "commit-000000000001.checkpoint";
  const auto fixture = support::contents_of(GANGWAY_SOURCE_DIR "/tests/state/data/" + name);
  const support::scratch folder;
  folder.write("old/" + name, fixture);
  gw::state<model> resumed{{}, {.folder = folder / "old", .version = 2}};
  regroup<model>({&resumed}, idle);
  CHECK(resumed->fields() == filled_model().fields());
}

TEST_CASE("a checkpoint that is damaged or does not match the state is an error that names the file") {
  const support::scratch folder;
  const std::string name = "commit-000000000001.checkpoint";
  gw::state<int> writer{0, {.folder = folder.path(), .version = 1}};
  regroup<int>({&writer}, save_one);
  const auto error_text = [&]<class T>(T initial, std::uint32_t version) {
    gw::state<T> first{initial, {.folder = folder.path(), .version = version}};
    gw::state<T> second{initial};
    std::string text = error_of([&] { regroup<T>({&second, &first}, idle); }).what();
    CHECK_CONTAINS(text, name);
    return text;
  };
  CHECK_CONTAINS(error_text(0, 0), "supports only up to 0");
  CHECK_CONTAINS(error_text(0, 2), "needs a load hook");
  CHECK_CONTAINS(error_text(0.0, 1), "another type");
  CHECK_CONTAINS(error_text('c', 1), "another type");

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
  gw::state<int> old{41, {.folder = folder.path()}};
  regroup<int>({&old}, save_one);
  gw::state<grown> reader{{}, {.folder = folder.path(), .version = 1}};
  gw::state<grown> newcomer{{}, {.version = 1}};
  regroup<grown>({&reader, &newcomer}, idle);
  CHECK(std::pair{newcomer->step, newcomer->added_in_version_1} == std::pair{42, -1});
}
