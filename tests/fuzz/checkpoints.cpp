// Fuzzes the reading of checkpoint files, and of the values in them.
#include <filesystem>
#include <fstream>
#include <list>
#include <map>

#include <unistd.h>

#include <gangway/core/detail/sha256.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/state_codec.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

using model = std::tuple<std::int64_t, std::vector<std::int32_t>, std::map<std::string, std::optional<std::string>>,
                         std::vector<std::list<std::int16_t>>, std::set<std::uint8_t>>;

constexpr std::uint64_t commit = 7;
constexpr std::size_t header_bytes = 32;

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

std::optional<saved_state> read_checkpoint(std::string_view bytes) {
  const checkpoint_folder folder{std::filesystem::temp_directory_path() / fmt::format("gangway-fuzz-{}", ::getpid())};
  const auto file = folder.file_of(commit);
  folder.prepare();
  require((std::ofstream{file, std::ios::binary} << bytes).flush().good(), "the file can be written");
  auto found = fuzz::attempt([&] { return folder.read(commit); });
  remove_all(file.parent_path());
  require(found.value || found.refusal.starts_with(file.string()), "the error names the file");
  return std::move(found.value);
}

void check(std::string_view input) {
  const std::size_t damage = fuzz::take_choice(input);
  const auto body = input.substr(std::min(header_bytes, input.size()));
  const auto value = fuzz::attempt([&] { return loaded(body); }).value;
  require(!value || loaded(saved(*value)) == *value, "a value survives a round trip");

  std::string file = with_checksum(input);
  const auto found = read_checkpoint(file);
  if (!found) return;
  require(found->number == commit && text_of(found->bytes) == body, "a checkpoint returns what the file holds");
  require(!read_checkpoint(file.substr(0, damage % file.size())), "a truncated file is refused");
  file[damage % file.size()] ^= 1;
  require(!read_checkpoint(file), "a file with a flipped bit is refused");
}

fuzz::texts seeds() {
  const std::string body = saved({12, {1, -2}, {{"name", "text"}, {"none", std::nullopt}}, {{3, 4}, {}}, {5, 6}});
  constexpr std::uint32_t format = 1, version = 2;
  const std::string file = "GANGWAYS" + wire_writer{}.put(format).put(version).put(commit).put(body).bytes();
  require(read_checkpoint(with_checksum(file)).has_value(), "the seed is a checkpoint");
  return fuzz::with_choices(1, {file});
}

const fuzz::target checkpoints{"checkpoints", check, seeds};

}  // namespace
