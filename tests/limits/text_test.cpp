#include <string>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/script.hpp>
#include <gangway/discovery/slurm.hpp>

#include "caps.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using limits::mebibyte;
using support::error_of;

namespace {

std::string numbered_hosts(int count, int slots) {
  std::string text;
  for (int number = 1; number <= count; ++number) text += fmt::format("n{}:{}\n", number, slots);
  return text;
}

}  // namespace

TEST_CASE("a hostfile is refused at the line that takes it past a limit") {
  const support::scratch folder;
  const auto read = [&](std::string_view text) {
    return gw::discovery::hostfile{folder.write("hosts", text)}.discover(60s);
  };
  const limits::capped cap;
  CHECK(gw::total_slots(read(numbered_hosts(65'536, 16))) == 1'048'576);
  CHECK_CONTAINS(error_of([&] { read(numbered_hosts(1'000'000, 0)); }).what(),
                 "hosts:65537: the list is over the limit of 65536 hosts");
  CHECK_CONTAINS(error_of([&] { read("a:1048575\nb\nb\nb\n"); }).what(),
                 "hosts:3: the list is over the limit of 1048576 slots");
  CHECK_CONTAINS(error_of([&] { read(std::string(mebibyte, 'a')); }).what(), "hosts:1: ");
}

TEST_CASE("a hostfile or JSON file of 16 GiB is read only up to its limit") {
  const support::scratch folder;
  const auto sparse = folder.write("huge", "");
  resize_file(sparse, std::uint64_t{1} << 34);
  const limits::capped cap{1024 * mebibyte};
  CHECK_CONTAINS(error_of([&] { gw::discovery::hostfile{sparse}.discover(60s); }).what(),
                 "huge is over the limit of 16777216 bytes");
  CHECK_CONTAINS(error_of([&] { gw::detail::json_value::load(sparse); }).what(),
                 "huge is over the limit of 268435456 bytes");
}

TEST_CASE("a discovery script that never stops printing is stopped") {
  const limits::capped cap;
  const gw::discovery::script endless{GENERATE("yes a", "yes a >&2"), {.timeout = 100s}};
  CHECK_CONTAINS(error_of([&] { endless.discover(100s); }).what(), "printed more than 16777216 bytes");
}

TEST_CASE("a Slurm host list is counted before it is expanded") {
  const limits::capped cap;
  CHECK(gw::discovery::slurm{"r[1-256]n[1-256]"}.discover(60s).size() == 65'536);
  for (const char* list : {"n[0-65536]", "n[0-18446744073709551615]", "a[1-60000]b[1-60000]", "a[1-40000],b[1-40000]",
                           "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]"}) {
    CHECK_CONTAINS(error_of([&] { gw::discovery::slurm{list}; }).what(), "it names over 65536 hosts");
  }
}

TEST_CASE("JSON may nest 64 deep, and a million levels use no stack") {
  const auto parse = [](std::size_t depth) {
    return gw::detail::json_value::parse(std::string(depth, '[') + std::string(depth, ']'), "deep.json");
  };
  const limits::capped cap;
  CHECK(parse(64).is_array());
  for (const std::size_t depth : {65, 1'000'000}) {
    CHECK_CONTAINS(error_of([&] { parse(depth); }).what(), "deep.json is over the limit of 64 levels");
  }
}
