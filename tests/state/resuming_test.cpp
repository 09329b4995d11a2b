// How the options of a state choose where a job starts, and that a sampler goes on from there.
#include <map>
#include <random>
#include <set>

#include <gangway/elastic/state.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace resuming {

namespace gw = gangway;
using support::error_of;
using items = std::vector<std::int64_t>;

void run_members(int count, const std::function<void(gw::process_group&)>& body) {
  gw::run_threads<gw::transport::inproc>(count, body);
}

/// Runs a job that counts `steps` further, with a checkpoint each, and returns where it began.
int start_of_job(const gw::checkpoint_options& options, int steps) {
  int start = -1;
  run_members(2, [&](gw::process_group& group) {
    gw::state<int> count{0, options};
    count.sync(group);
    if (group.rank() == 0) start = *count;
    for (int step = 0; step < steps; ++step) ++*count, count.checkpoint();
  });
  return start;
}

TEST_CASE("a job resumes from the newest checkpoint, from a named one, or not at all") {
  const support::scratch scratch;
  const auto& folder = scratch.path();
  CHECK_CONTAINS(error_of([&] { start_of_job({.folder = folder, .resume = gw::resume_mode::required}, 0); }).what(),
                 "must resume, but no member has a checkpoint in " + folder.string());
  CHECK(start_of_job({.folder = folder, .keep = 5}, 9) == 0);
  CHECK(start_of_job({.folder = folder, .resume = gw::resume_mode::required}, 0) == 9);
  CHECK_CONTAINS(error_of([&] { start_of_job({.folder = folder, .resume_from = "missing"}, 0); }).what(),
                 "missing: no member has that file");
  CHECK(start_of_job({.folder = folder, .resume_from = "commit-000000000005.checkpoint"}, 1) == 5);
  CHECK(start_of_job({.folder = folder}, 0) == 6);
  CHECK(start_of_job({.folder = folder, .resume = gw::resume_mode::never}, 1) == 0);
  CHECK(start_of_job({.folder = folder}, 0) == 1);
}

TEST_CASE("options that can never work, and two states in one folder, are refused") {
  const auto refusal = [](const gw::checkpoint_options& options) {
    return error_of([&] { const gw::state<int> state{0, options}; });
  };
  CHECK_CONTAINS(refusal({.folder = "a", .keep = 0}).what(), "keep must be at least 1, not 0");
  CHECK_CONTAINS(refusal({.folder = "a", .identity = std::string(5000, 'x')}).what(), "the limit is 4096");
  CHECK_CONTAINS(refusal({.resume = gw::resume_mode::required}).what(), "needs checkpoint_options::folder");
  CHECK_CONTAINS(refusal({.folder = "a", .resume = gw::resume_mode::never, .resume_from = "b"}).what(), "choose one");

  const support::scratch folder;
  const auto share_folder = [&](gw::process_group& group) {
    gw::state<int> first{0, {.folder = folder.path()}}, second{0, {.folder = folder / "."}};
    first.sync(group);
    second.sync(group);
  };
  CHECK_CONTAINS(error_of([&] { run_members(2, share_folder); }).what(), "two states keep their checkpoints in");
}

/// Takes as many rounds as there are epochs, on one member.
std::vector<items> rounds_of(gw::sampler samples, std::int64_t round_size) {
  std::vector<items> rounds;
  run_members(1, [&](gw::process_group& group) {
    while (std::ssize(rounds) < samples.epochs()) rounds.push_back(samples.take(group, round_size));
  });
  return rounds;
}

TEST_CASE("a sampler gives each item once an epoch, in the same order, whatever the sizes of the jobs that resume it") {
  std::mt19937 random{1};
  for (const std::int64_t count : {0, 1, 2, 17, 256, 257}) {
    CAPTURE(count);
    const support::scratch folder;
    const gw::sampler initial{count, {.epochs = 3, .seed = 7}};
    std::vector<items> epochs(3);
    for (bool done = false; !done;) {
      const auto round_size = static_cast<std::int64_t>(1 + random() % 150);
      run_members(static_cast<int>(1 + random() % 4), [&](gw::process_group& group) {
        gw::state<gw::sampler> samples{initial, {.folder = folder.path()}};
        samples.sync(group);
        const std::int64_t epoch = samples->epoch();
        gw::ragged<std::int64_t> shares;
        group.allgather_uneven(samples->take(group, round_size), shares);
        const items& round = shares.values;
        samples.checkpoint();
        if (group.rank() > 0) return;
        epochs.at(epoch).insert(epochs.at(epoch).end(), round.begin(), round.end());
        done = samples->done();
      });
    }
    CHECK(epochs == rounds_of(initial, count + 1));
    if (count > 2) CHECK(std::set(epochs.begin(), epochs.end()).size() == 3);
    const items in_order = rounds_of(gw::sampler{count, {.shuffle = false}}, count + 1).front();
    CHECK(std::ranges::equal(in_order, std::views::iota(std::int64_t{0}, count)));
    for (const items& epoch : epochs) CHECK(std::ranges::is_permutation(epoch, in_order));
  }
}

TEST_CASE("a sampler's orders are evenly spread, need no table, and are the same in every release") {
  std::map<items, int> times;
  for (const items& order : rounds_of(gw::sampler{4, {.epochs = 480}}, 4)) ++times[order];
  CHECK(times.size() == 24);
  for (const auto& [order, seen] : times) CHECK(seen < 45);

  CHECK(rounds_of(gw::sampler{10, {.seed = 1}}, 10).front() == items{8, 3, 1, 0, 5, 2, 4, 6, 9, 7});
  CHECK(rounds_of(gw::sampler{INT64_MAX, {.seed = 2}}, 2).front() == items{5186012990658498025, 2399769137665513528});
  CHECK(error_of([] { gw::sampler{-1}; }).code() == gw::errc::invalid_argument);
}

}  // namespace resuming
