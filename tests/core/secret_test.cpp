#include <future>
#include <set>
#include <vector>

#include <gangway/core/secret.hpp>
#include <gangway/net/detail/handshake.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
namespace auth = gw::detail::auth;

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
  for (const char* text : {"open sesame", "open sesame\n", "\xEF\xBB\xBFopen sesame", "\r\n open sesame \r\n\r\n"}) {
    CHECK(gw::secret::from_file(folder.write("secret", text)).reveal() == "open sesame");
  }
  CHECK_CONTAINS(support::error_of([&] { gw::secret::from_file(folder.write("blank", "\n")); }).what(), "blank");
  CHECK_CONTAINS(support::error_of([&] { gw::secret::from_file(folder.path()); }).what(), "Is a directory");
  CHECK_CONTAINS(support::error_of([&] { gw::secret::from_file("/dev/zero"); }).what(), "over the limit of 4096 bytes");
}

TEST_CASE("a handshake succeeds only with the same secret, scope, challenge and claim") {
  const gw::secret key = gw::secret::random();
  const auth::authenticator ours{key, "job"};
  const auto challenge = auth::make_challenge();
  const auto response = ours.respond(challenge, 7);

  CHECK(ours.accepts(challenge, response));
  CHECK_FALSE(auth::authenticator(gw::secret::random(), "job").accepts(challenge, response));
  CHECK_FALSE(auth::authenticator(key, "another job").accepts(challenge, response));
  CHECK_FALSE(ours.accepts(auth::make_challenge(), response));
  auto forged = response;
  forged.claim = 8;
  CHECK_FALSE(ours.accepts(challenge, forged));

  CHECK(ours.accepts(challenge, response, ours.admit(challenge, response, 1)));
  CHECK_FALSE(ours.accepts(challenge, response, auth::verdict{}));
  CHECK_FALSE(ours.accepts(challenge, response, auth::verdict{.mac = response.mac}));
}
