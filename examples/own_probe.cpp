// A custom probe for a kind of device that Gangway does not know: FPGA cards, each with a device node /dev/fpgaN.
// It is checked against a fake host folder, so this runs anywhere. A job takes it as job<Discovery, Transport, Probe>.
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <fmt/format.h>

#include <gangway/probe/all.hpp>
#include <gangway/probe/amd.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/take_inventory.hpp>
#include <gangway/testing/probe_conformance.hpp>

namespace gw = gangway;

namespace {

struct fpga_probe {
  static constexpr const char* name = "FPGA";

  static gw::inventory detect(const gw::probe_context& context) {
    gw::device_pool cards{.kind = "FPGA", .vendor = "example", .variable = "FPGA_VISIBLE_CARDS", .whole = true};
    for (int slot = 0; slot < 16; ++slot) {
      if (exists(context.root / fmt::format("dev/fpga{}", slot))) cards.devices.push_back({.id = std::to_string(slot)});
    }
    if (cards.devices.empty()) return {};
    return {.pools = {cards}};
  }
};

}  // namespace

int main() {
  std::string folder = std::filesystem::temp_directory_path() / "own-probe-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) return 1;
  const gw::probe_context host{.root = folder, .environment = {{"FPGA_VISIBLE_CARDS", "5,2"}}};
  create_directory(host.root / "dev");
  for (const char* node : {"fpga0", "fpga2", "fpga5"}) std::ofstream{host.root / "dev" / node}.flush();

  gw::testing::check_probe(fpga_probe{}, host, {{"FPGA", 3}});
  const gw::inventory offered = gw::take_inventory(gw::probe::all<gw::probe::amd, fpga_probe>{}, {}, host);
  remove_all(host.root);

  const gw::device_pool& cards = *offered.pool("FPGA");
  for (const auto& [variable, value] : gw::confine(cards, std::array{1})) {
    fmt::print("{} cards are on offer; a worker with the second gets {}={}\n", cards.devices.size(), variable,
               value.value());
  }
  return 0;
}
