// Hostfiles and the output of discovery scripts, and addresses with a port.
#include <fmt/format.h>

#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/net/detail/host_and_port.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

void check_address(std::string_view text) {
  const auto address = parse_host_and_port(text);
  if (!address) return;
  const auto again = parse_host_and_port(join_address(address->host, 80));
  require(again && again->host == address->host && again->port == 80, "an address survives a round trip");
}

std::string as_saved_on_windows(std::string_view text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char each : text) saved += each == '\n' ? std::string{" \r\n"} : std::string{each};
  return saved;
}

void check(std::string_view input) {
  const std::size_t choice = fuzz::take_choice(input);
  check_address(input);
  const auto parse = [&](std::string_view text) {
    const auto rule = choice % 2 == 0 ? repeated_host::adds_a_slot : repeated_host::is_dropped;
    return fuzz::attempt(
        [&] { return parse_host_lines(text, "hosts", choice & 2 ? std::optional{2} : std::nullopt, rule); });
  };
  const auto found = parse(input);
  require(found.value || found.refusal.starts_with("hosts:"), "a refusal names the file");
  if (!found.value) return;
  check_hosts(*found.value);
  std::string listed;
  for (const auto& [name, slots] : *found.value) listed += fmt::format("{} slots={}\n", name, slots);
  require(parse(listed) == found, "a list survives a round trip");
  require(parse(as_saved_on_windows(without_byte_order_mark(input, ""))) == found, "a BOM and CRLF change nothing");
}

fuzz::texts seeds() {
  return fuzz::with_choices(4, {"node1:4\nnode2\nNODE2\n", "[::1]:8", "fe80::1%eth0 slots=2\r\n", "10.0.0.7:29500",
                                "\xEF\xBB\xBF# rack 1\n\ngpu-a slots=2 max_slots=8 # new\ngpu-b cpu = 3"});
}

const fuzz::target host_lines{"host_lines", check, seeds};

}  // namespace
