// Fuzzes the reading of checkpoint files, and of the values in them.
#include <filesystem>
#include <fstream>
#include <list>
#include <map>
#include <set>
#include <variant>

#include <unistd.h>

#include <gangway/core/detail/sha256.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>
#include <gangway/elastic/state_codec.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

struct record {
  std::int8_t kind;
  std::variant<std::int64_t, std::string> value;
  bool operator==(const record&) const = default;
};

using model = std::tuple<std::int64_t, std::vector<std::int32_t>, std::map<std::string, std::optional<std::string>>,
                         std::vector<std::list<std::int16_t>>, std::set<std::uint8_t>, std::vector<record>>;

std::string saved(const model& value) {
  std::vector<std::byte> bytes;
  gangway::state_writer{bytes}(value);
  return std::string{text_of(bytes)};
}

model loaded(std::string_view bytes) {
  model value;
  gangway::state_reader{bytes_of(bytes)}(value);
  return value;
}

/// Appends a valid checksum, which no mutation would find by chance.
std::string with_checksum(std::string_view start) {
  return std::string{start} + wire_writer{}.put(sha256({start})).bytes();
}

std::optional<checkpoint_contents> contents_of(std::string_view bytes) {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("gangway-fuzz-{}.checkpoint", ::getpid());
  require((std::ofstream{file, std::ios::binary} << bytes).flush().good(), "the file can be written");
  auto found = fuzz::attempt([&] { return read_checkpoint(file); });
  remove(file);
  require(found.value || found.refusal.starts_with(file.string()), "the error names the file");
  return std::move(found.value);
}

/// Where the header ends in an input, which is a file without its checksums.
std::size_t header_size(std::string_view input) {
  if (input.size() < 64 || input[8] != 2) return std::min<std::size_t>(32, input.size());
  wire_reader lengths{input.substr(56)};
  const std::size_t signature = lengths.take<std::uint32_t>();
  return std::min(64 + signature + lengths.take<std::uint32_t>(), input.size());
}

std::string file_of(std::string_view input) {
  const std::size_t size = header_size(input);
  if (size < 64) return with_checksum(input);
  return with_checksum(with_checksum(input.substr(0, size)).append(input.substr(size)));
}

void check(std::string_view input) {
  const std::size_t damage = fuzz::take_choice(input);
  const auto body = input.substr(header_size(input));
  const auto value = fuzz::attempt([&] { return loaded(body); }).value;
  require(!value || loaded(saved(*value)) == *value, "a value survives a round trip");

  std::string file = file_of(input);
  const auto found = contents_of(file);
  if (!found) return;
  require(text_of(found->value.bytes) == body, "a checkpoint returns what the file holds");
  require(!contents_of(file.substr(0, damage % file.size())), "a truncated file is refused");
  file[damage % file.size()] ^= 1;
  require(!contents_of(file), "a file with a flipped bit is refused");
}

fuzz::texts seeds() {
  const std::string body =
      saved({12, {1, -2}, {{"name", "text"}, {"none", std::nullopt}}, {{3, 4}, {}}, {5, 6}, {{7, "eight"}}});
  const auto start = [&](std::uint32_t format) {
    constexpr std::uint32_t version = 2;
    constexpr std::uint64_t commit = 7;
    return "GANGWAYS" + wire_writer{}.put(format).put(version).put(commit).put(std::uint64_t{body.size()}).bytes();
  };
  constexpr std::array<std::uint64_t, 3> run_generation_and_types{1, 2, 3};
  constexpr std::array<std::uint32_t, 2> lengths{5, 2};
  const std::string first = start(1) + body;
  const std::string second =
      start(2) + wire_writer{}.put(run_generation_and_types).put(lengths).bytes() + "hooksid" + body;
  require(contents_of(file_of(first)) && contents_of(file_of(second)), "the seeds are checkpoints");
  return fuzz::with_choices(1, {first, second});
}

const fuzz::target checkpoints{"checkpoints", check, seeds};

}  // namespace
