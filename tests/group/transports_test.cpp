#include <netinet/in.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/detail/progress/spin_policy.hpp>
#include <gangway/testing/detail/transport_harness.hpp>
#include <gangway/testing/transport_conformance.hpp>
#include <gangway/transport/inproc.hpp>

#include "group/transports.hpp"

namespace {

enum class flaw { drops_a_byte, misses_wakeups, trusts_anyone, hides_losses };

template <flaw Flaw>
class flawed : public gw::transport::inproc {
 public:
  explicit flawed(gw::membership self) : inproc{Flaw == flaw::trusts_anyone ? without_generation(self) : self} {}

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    if (Flaw == flaw::drops_a_byte && body.size() > 50'000) return 1;
    return inproc::send(peer, head, body);
  }

  bool progress(gw::inbox& sink) {
    struct filter final : gw::inbox {
      explicit filter(gw::inbox& inner) : inner{inner} {}
      void deliver(int peer, std::span<const std::byte> bytes) override { inner.deliver(peer, bytes); }
      std::span<std::byte> destination(int peer) override { return inner.destination(peer); }
      void lose(int /*peer*/, std::string_view /*cause*/) override {}
      gw::inbox& inner;
    } without_losses{sink};
    return inproc::progress(Flaw == flaw::hides_losses ? without_losses : sink);
  }

  bool arm() { return Flaw == flaw::misses_wakeups || inproc::arm(); }

 private:
  static gw::membership& without_generation(gw::membership& self) {
    self.generation = 0;
    return self;
  }
};

template <flaw Flaw>
std::string violation_of() {
  return support::error_of([] { gw::testing::check_transport<flawed<Flaw>>(5s); }).what();
}

}  // namespace

TEST_CASE("every transport conforms") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::testing::check_transport(transport));
}

TEST_CASE("the suite names the rule that a transport breaks") {
  CHECK_CONTAINS(violation_of<flaw::drops_a_byte>(), "bytes arrive complete and in order");
  CHECK_CONTAINS(violation_of<flaw::misses_wakeups>(), "wakes");
  CHECK_CONTAINS(violation_of<flaw::trusts_anyone>(), "another secret, job or generation");
  CHECK_CONTAINS(violation_of<flaw::hides_losses>(), "a peer that closes is reported lost");
}

TEST_CASE("a listener survives clients that send garbage, send nothing or disconnect") {
  const std::string name = GENERATE("tcp", "shm");
  CAPTURE(name);
  gw::detail::transport_harness harness{support::transport_named(name), 2, "unauthenticated clients do no harm", 20s};
  const std::string address = harness.address_of(0);
  const auto* const port = reinterpret_cast<const sockaddr*>(address.data());
  const std::string garbage = "GET / HTTP/1.1\r\n" + std::string(500, 'x');
  std::vector<gw::detail::descriptor> callers;
  for (int number = 0; number < 300; ++number) {
    const int socket = callers.emplace_back(::socket(port->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
    REQUIRE(::connect(socket, port, static_cast<socklen_t>(address.size())) == 0);
    if (number % 4 == 1) ::send(socket, garbage.data(), number, MSG_NOSIGNAL);
    if (number % 4 == 2) callers.pop_back();
    if (number % 50 == 0) harness.run_until_idle();
  }
  harness.connect(1, 0);
  CHECK_NOTHROW(harness.exchange_bytes({{0, 1}}, 1000));
}

TEST_CASE("a member cannot listen on the wildcard address") {
  auto members = gw::detail::local_members(1, {});
  members[0].address = "0.0.0.0";
  CHECK_CONTAINS(
      support::error_of([&] { gw::detail::open_transport(support::transport_named("tcp"), members[0]); }).what(),
      "0.0.0.0");
}

TEST_CASE("with more members than cores, a waiter spins only while no other thread wants its core") {
  CHECK(gw::detail::spin_policy{2, 2}.may_spin());
  gw::detail::spin_policy policy{3, 2};
  CHECK_FALSE(policy.may_spin());
  for (int yields = 0; yields < 1000; ++yields) policy.count_yield(300ns);
  CHECK(policy.may_spin());
  policy.count_yield(10us);
  policy.count_yield(300ns);
  CHECK_FALSE(policy.may_spin());
}
