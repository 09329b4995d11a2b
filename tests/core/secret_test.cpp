#include <future>
#include <set>
#include <vector>

#include <gangway/core/detail/secret_in_memory.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/launch/detail/remote/relay_cipher.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
namespace fs = std::filesystem;

namespace {

const std::string sixteen = "0123456789abcdef";

fs::path with_mode(const fs::path& file, int mode = 0600) {
  permissions(file, static_cast<fs::perms>(mode));
  return file;
}

std::string refusal_of(const fs::path& file) {
  return support::error_of([&] { gw::secret::from_file(file); }).what();
}

}  // namespace

TEST_CASE("members that race to make the secret file all read one private secret") {
  const support::scratch folder;
  const auto file = folder / "new/secret";
  std::vector<std::future<gw::secret>> racers(8);
  for (auto& racer : racers) racer = std::async(std::launch::async, [&] { return gw::secret::from_file(file); });
  std::set<std::string> seen;
  for (auto& racer : racers) seen.insert(racer.get().reveal());

  REQUIRE(seen.size() == 1);
  CHECK(seen.begin()->size() == 64);
  using std::filesystem::perms;
  CHECK(status(file).permissions() == (perms::owner_read | perms::owner_write));
  CHECK(std::distance(std::filesystem::directory_iterator{folder / "new"}, {}) == 1);
}

TEST_CASE("a secret file may be saved with any line ending, but not empty") {
  const support::scratch folder;
  for (const auto& text : {sixteen, sixteen + "\n", "\xEF\xBB\xBF" + sixteen, "\r\n " + sixteen + " \r\n\r\n"}) {
    CHECK(gw::secret::from_file(with_mode(folder.write("secret", text))).reveal() == sixteen);
  }
  CHECK_CONTAINS(refusal_of(folder.write("blank", "\n")), "blank");
  CHECK_CONTAINS(refusal_of(folder.path()), "Is a directory");
  CHECK_CONTAINS(refusal_of("/dev/zero"), "over the limit of 4096 bytes");
}

TEST_CASE("a short secret is refused, and not shown") {
  const support::scratch folder;
  CHECK_CONTAINS(refusal_of(with_mode(folder.write("one", "x"))), "it has 1 byte, and needs 16");
  const std::string refusal = refusal_of(with_mode(folder.write("padded", sixteen.substr(1) + "   \n")));
  CHECK_CONTAINS(refusal, "it has 15 bytes");
  CHECK(refusal.find(sixteen.substr(1)) == std::string::npos);
}

TEST_CASE("a secret file that others can read or change is refused, also behind a link") {
  const support::scratch folder;
  const auto file = folder.write("secret", sixteen);
  create_symlink(file, folder / "link");
  for (const int mode : {0644, 0640, 0604, 0620, 0602}) {
    CHECK_CONTAINS(refusal_of(with_mode(file, mode)), fmt::format("has mode {:o}", mode));
    CHECK_CONTAINS(refusal_of(folder / "link"), "chmod 600");
  }
  for (const int mode : {0600, 0400}) CHECK(gw::secret::from_file(with_mode(file, mode)).reveal() == sixteen);
}

TEST_CASE("a secret is accepted as the kubelet writes it") {
  const support::scratch volume;
  with_mode(volume.write("..2027_01_04_09_30_00.123/secret", sixteen), 0644);
  fs::create_directory_symlink("..2027_01_04_09_30_00.123", volume / "..data");
  fs::create_symlink("..data/secret", volume / "secret");
  CHECK(gw::secret::from_file(volume / "secret").reveal() == sixteen);
}

TEST_CASE("children get any secret through a file in memory, and a copy of that file is private") {
  const auto file = gw::detail::secret_in_memory(gw::secret{"short"});
  CHECK(gw::secret::from_file(file.path()).reveal() == "short");
  CHECK(fs::status(file.path()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("srun's relay accepts only its launcher's next message, unchanged") {
  gw::detail::control::relay_cipher launcher, relay;
  for (const std::string& invalid : {std::string{}, std::string{"zz"}, relay.public_key().substr(0, 100)}) {
    CHECK(support::error_of([&] { launcher.agree_with(invalid); }).code() == gw::errc::protocol);
  }
  launcher.agree_with(relay.public_key());
  relay.agree_with(launcher.public_key());
  for (const std::string& message : {std::string{}, std::string{"a\0\xff", 3}, std::string(100'000, 'x')}) {
    CHECK(relay.decrypt(launcher.encrypt(message)) == message);
    CHECK(launcher.decrypt(relay.encrypt(message)) == message);
  }

  std::string sent = launcher.encrypt("next");
  SECTION("a changed digit") { sent[0] = sent[0] == '0' ? '1' : '0'; }
  SECTION("a truncated message") { sent.resize(GENERATE(0, 7, 30, 38)); }
  SECTION("a dropped message") { sent = launcher.encrypt("after the next"); }
  SECTION("a replayed message") { relay.decrypt(sent); }
  SECTION("a reflected message") { sent = relay.encrypt("next"); }
  CHECK(support::error_of([&] { relay.decrypt(sent); }).code() == gw::errc::protocol);
}
