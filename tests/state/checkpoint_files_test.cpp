// Checkpoint folders and their writer, with no group.
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/detail/state/checkpoint_writer.hpp>
#include <gangway/elastic/detail/state/writer_election.hpp>

#include "saved_values.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace checkpoint_files {

namespace gw = gangway;
using namespace gangway::detail;
using namespace std::chrono_literals;
using saved_values::saved;
using support::error_of;
using names = std::set<std::string>;

template <class T = int>
checkpoint_folder folder_for(const gw::checkpoint_options& options) {
  return {options, signature_of<T>()};
}

template <class T = int>
T resumed(const gw::checkpoint_options& options) {
  T value{};
  const checkpoint_folder folder = folder_for<T>(options);
  folder.resume(
      folder.first().value(), [&](gw::state_reader& in) { in(value); }, [&](gw::state_writer& out) { out(value); });
  return value;
}

names names_in(const support::scratch& folder) {
  names found;
  for (const auto& entry : std::filesystem::directory_iterator{folder.path()}) found.insert(entry.path().filename());
  return found;
}

std::string name_of(int number) { return fmt::format("commit-{:012}.checkpoint", number); }

std::string with_checksum(const std::string& start) { return start + wire_writer{}.put(sha256({start})).bytes(); }

TEST_CASE("a checkpoint has the documented format") {
  const support::scratch folder;
  const saved_state value = saved(std::int16_t{0x4241}, 4);
  folder_for<std::int16_t>({.folder = folder.path(), .version = 4, .identity = "id"}).write(value, {5, 6, 7});
  // The long number is the XXH3 of "i16".
  const std::array<std::uint64_t, 7> fields{2 | 4ULL << 32, 7, 2, 5, 6, 0xc4b333ca4e7c3ee7, 3 | 2ULL << 32};
  const std::string header = with_checksum("GANGWAYS" + wire_writer{}.put(fields).bytes() + "i16id");
  CHECK(support::contents_of(folder / name_of(7)) == with_checksum(header + "AB"));
}

template <class First, class Second>
struct hooked {
  First first{};
  Second second{};
  void save(gw::state_writer& out) const { out(first, second); }
  void load(gw::state_reader& in) { in(first, second); }
};

struct read_as_bytes {
  std::vector<char> text;
  void save(gw::state_writer& out) const { out(text); }
  void load(gw::state_reader& in) {
    std::uint64_t count = 0;
    in(count);
    const auto bytes = gw::detail::text_of(in.bytes(count));
    text.assign(bytes.begin(), bytes.end());
  }
};

TEST_CASE("a checkpoint of another type or identity is refused, though its length fits") {
  const support::scratch folder;
  const gw::checkpoint_options plain{.folder = folder / "plain", .identity = "run a"};
  folder_for<std::pair<double, double>>(plain).write(saved(std::pair{0.5, 2.0}), {1, 1, 1});
  struct same_fields {
    double rate, loss;
  };
  CHECK(resumed<same_fields>(plain).loss == 2);
  CHECK_CONTAINS(error_of([&] { resumed<std::pair<long, long>>(plain); }).what(),
                 "1.checkpoint is a checkpoint of another type: it holds {f64,f64}, but this state is {i64,i64}");
  CHECK_CONTAINS(
      error_of([&] { resumed<same_fields>({.folder = plain.folder, .version = 1, .identity = "run b"}); }).what(),
      R"(is a checkpoint of "run a", but this state's identity is "run b")");

  const gw::checkpoint_options hooks{.folder = folder / "hooks"};
  folder_for<read_as_bytes>(hooks).write(saved(hooked<long, double>{3, 4}), {1, 1, 1});
  CHECK(resumed<hooked<long, double>>(hooks).second == 4);
  CHECK_CONTAINS(error_of([&] { resumed<hooked<double, long>>(hooks); }).what(), "its hooks saved other types");
  folder_for<read_as_bytes>(hooks).write(saved(read_as_bytes{{'a'}}), {1, 1, 2});
  CHECK(resumed<read_as_bytes>(hooks).text == std::vector{'a'});
}

TEST_CASE("a format 1 checkpoint opens if clang stored its map with padding") {
  const support::scratch folder;
  const std::array<std::uint64_t, 5> start{1, 3, 24, 1, 7 | 0xabcdULL << 32};
  folder.write(name_of(3), with_checksum("GANGWAYS" + wire_writer{}.put(start).put(0.5).bytes()));
  CHECK(resumed<std::map<int, double>>({.folder = folder.path()}) == std::map<int, double>{{7, 0.5}});
}

TEST_CASE("an evicted worker's file never beats or replaces the job's") {
  const support::scratch folder;
  const gw::checkpoint_options options{.folder = folder.path(), .keep = 3};
  const checkpoint_folder checkpoints = folder_for(options);
  checkpoints.write(saved(-1), {.run = 5, .generation = 1, .number = 9});
  checkpoints.write(saved(8), {.run = 5, .generation = 2, .number = 8});
  checkpoints.write(saved(-1), {.run = 5, .generation = 1, .number = 8});
  checkpoints.write(saved(-1), {.run = 5, .generation = 1, .number = 10});
  CHECK(resumed(options) == 8);
  checkpoints.write(saved(9), {.run = 5, .generation = 2, .number = 9});
  CHECK(resumed(options) == 9);

  const std::uint64_t run = next_run(5);
  checkpoints.write(saved(1), {.run = run, .generation = 1, .number = 1});
  CHECK_CONTAINS(error_of([&] { checkpoints.write(saved(-1), {5, 3, 11}); }).what(), "a run that began later");
  CHECK(resumed(options) == 1);
  CHECK(names_in(folder) == names{name_of(1), name_of(8), name_of(9)});
  CHECK(next_run(run * 2) == run * 2 + 1);
}

TEST_CASE("a folder keeps the newest checkpoints, the named one, and whatever is not this state's") {
  const support::scratch folder;
  folder_for<float>({.folder = folder.path()}).write(saved(0.5F), {1, 1, 6});
  for (const int number : {1, 2, 3}) {
    folder_for({.folder = folder.path(), .keep = 3}).write(saved(number), {2, 1, static_cast<std::uint64_t>(number)});
  }
  std::filesystem::copy(folder / name_of(3), folder / "best.checkpoint");
  const gw::checkpoint_options options{.folder = folder.path(), .keep = 1, .resume_from = name_of(2)};
  CHECK(resumed(options) == 2);
  CHECK(resumed({.folder = folder / "other", .resume_from = folder / "best.checkpoint"}) == 3);
  for (const std::uint64_t number : {2U, 3U, 6U}) folder_for(options).write(saved(60), {3, 1, number});
  CHECK(names_in(folder) == names{name_of(2), name_of(6), "commit-000000000006-3-1.checkpoint", "best.checkpoint"});
  CHECK(resumed(options) == 2);
  CHECK(resumed({.folder = folder.path()}) == 60);
}

TEST_CASE("a run that began without a host keeps that host's checkpoints until it has done as much") {
  const support::scratch folder;
  const checkpoint_folder late = folder_for({.folder = folder.path(), .keep = 1});
  late.write(saved(1), {1, 1, 100});
  for (const std::uint64_t number : {1U, 2U, 3U}) late.write(saved(2), {2, 1, number});
  CHECK(names_in(folder) == names{name_of(3), name_of(100)});
  late.write(saved(2), {2, 1, 101});
  CHECK(names_in(folder) == names{name_of(101)});
}

TEST_CASE("a job that starts afresh deletes only the checkpoints that are provably of its state") {
  const support::scratch folder;
  using own = hooked<int, int>;
  const std::array<std::uint64_t, 3> format_1{1, 1, 0};
  folder.write(name_of(1), with_checksum("GANGWAYS" + wire_writer{}.put(format_1).bytes()));
  folder_for<float>({.folder = folder.path(), .keep = 9}).write(saved(0.5F), {1, 1, 2});
  const checkpoint_folder afresh =
      folder_for<own>({.folder = folder.path(), .version = 1, .keep = 1, .resume = gw::resume_mode::never});
  afresh.write(saved(hooked<long, double>{}, 1), {2, 1, 3});
  afresh.write(saved(own{}, 1), {3, 1, 4});
  for (const std::uint64_t number : {1U, 2U, 3U, 5U}) afresh.write(saved(own{}, 1), {4, 1, number});
  CHECK(names_in(folder) == names{name_of(1), name_of(2), name_of(3), name_of(5)});
}

TEST_CASE("a damaged checkpoint is an error only if it may be the newest") {
  const support::scratch folder;
  folder_for({.folder = folder.path()}).write(saved(2), {1, 1, 2});
  folder.write(name_of(1), "GANGWAYS");
  CHECK(resumed({.folder = folder.path()}) == 2);
  folder.write(name_of(3), "");
  CHECK_CONTAINS(error_of([&] { resumed({.folder = folder.path()}); }).what(), name_of(3) + " is damaged");
  CHECK(resumed({.folder = folder.path(), .resume_from = name_of(2)}) == 2);
}

TEST_CASE("what killed writers left is deleted, but not a file that is being written") {
  const support::scratch folder;
  folder.write(".gangway-1-dead.part", "x");
  folder.write("mine.part", "x");
  folder.write(".gangway-0000000000000001-0000000000000001.writer", "");
  const descriptor in_use = open_to_read(folder.write(".gangway-2-live.part", "x"));
  REQUIRE(::flock(in_use.get(), LOCK_EX) == 0);
  folder_for({.folder = folder.path()}).write(saved(1), {1, 2, 1});
  CHECK(names_in(folder) == names{name_of(1), "mine.part", ".gangway-2-live.part"});
}

TEST_CASE("one member of each distinct folder is elected to write, whatever path it has for it") {
  const support::scratch shared, own;
  std::filesystem::create_directory_symlink(shared.path(), own / "link");
  {
    const writer_election first{shared.path(), 1, 1}, second{own / "link", 1, 1}, third{own.path(), 1, 1};
    const writer_election next_generation{shared.path(), 1, 2};
    CHECK(std::array{first.won(), second.won(), third.won(), next_generation.won()} ==
          std::array{true, false, true, true});
  }
  CHECK(names_in(shared).empty());
}

TEST_CASE("a write that fails is reported once, and tried again without being asked") {
  const support::scratch folder;
  const auto obstacle = folder.write("disk", "");
  const gw::checkpoint_options options{.folder = obstacle / "saved"};
  checkpoint_writer writer{folder_for(options)};
  writer.wait(0s);
  REQUIRE(writer.try_write(std::make_shared<saved_state>(saved(1)), {1, 1, 1}));
  const auto eventually = [](auto condition) {
    const gw::deadline until = 60s;
    for (; !until.passed(); std::this_thread::sleep_for(2ms)) {
      if (condition()) return true;
    }
    return false;
  };
  CHECK(eventually([&] { return writer.take_failure().has_value(); }));
  CHECK_CONTAINS(error_of([&] { writer.wait(60s); }).what(), "cannot keep checkpoints in");
  remove(obstacle);
  REQUIRE(eventually([&] { return exists(options.folder / name_of(1)); }));
  writer.wait(60s);
  CHECK_FALSE(writer.take_failure());
  CHECK(resumed(options) == 1);
}

TEST_CASE("a job goes on overwriting its buffers while the writer is held up, and no checkpoint is torn") {
  using numbers = std::vector<std::uint64_t>;
  const support::scratch folder;
  const gw::checkpoint_options options{.folder = folder.path(), .keep = 100};
  const std::size_t count = GENERATE(std::size_t{10}, std::size_t{600'000});
  checkpoint_writer writer{folder_for<numbers>(options)};
  descriptor other_writer = open_to_read(folder.path());
  REQUIRE(::flock(other_writer.get(), LOCK_EX) == 0);
  auto agreed = std::make_shared<saved_state>(), staged = std::make_shared<saved_state>();
  for (std::uint64_t number = 1; number <= 12; ++number) {
    writer.reclaim(staged);
    save_value(*staged, 0, [&](gw::state_writer& out) { out(numbers(count, number)); });
    std::swap(agreed, staged);
    writer.try_write(agreed, {1, 1, number});
    if (number == 6) other_writer = {};
  }
  writer.write(agreed, {1, 1, 12});
  writer.wait(60s);
  CHECK(names_in(folder).contains(name_of(12)));
  for (const std::string& name : names_in(folder)) {
    const auto value = resumed<numbers>({.folder = folder.path(), .resume_from = name});
    CHECK(name == name_of(static_cast<int>(value.front())));
    CHECK(value.front() == value.back());
  }
}

}  // namespace checkpoint_files
