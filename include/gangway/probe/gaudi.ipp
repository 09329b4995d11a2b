#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/detail/vendor_tool.hpp>
#include <gangway/probe/gaudi.hpp>

namespace gangway::detail::probing {

inline std::string gaudi_model(std::string_view board) {
  if (board.starts_with("HL-20")) return "Intel-GAUDI";
  if (board.starts_with("HL-22")) return "Intel-GAUDI2";
  if (board.starts_with("HL-3")) return "Intel-GAUDI3";
  return std::string{board};
}

inline std::string gaudi_model(unsigned pci_id) {
  if (pci_id == 0x1000 || pci_id == 0x1010) return "Intel-GAUDI";
  if (pci_id == 0x1020 || pci_id == 0x1021) return "Intel-GAUDI2";
  if (pci_id == 0x1060 || pci_id == 0x1063) return "Intel-GAUDI3";
  return fmt::format("Intel-GAUDI-{:#06x}", pci_id);
}

inline std::vector<device> gaudi_cards_in_sysfs(const path& root) {
  std::vector<device> cards;
  for (const auto& [index, node] : numbered_entries(root / "sys/class/accel", "accel")) {
    const path pci = node / "device";
    if (read_hex_attribute(pci / "vendor") != 0x1da3 || !file_exists(root / "dev/accel" / node.filename())) continue;
    const auto id = number_below(max_devices, read_attribute(pci / "module_id"));
    if (!id) fail(errc::bad_input, "{} has no module_id", pci.string());
    cards.push_back(
        with_numa_info({.id = std::to_string(*id), .model = gaudi_model(read_hex_attribute(pci / "device"))}, pci));
  }
  return cards;
}

/// Parses CSV rows of index, module ID, bus ID and name; the last two are optional. The result is keyed by index.
inline std::map<int, device> read_gaudi_rows(std::string_view csv, const path& root) {
  std::map<int, device> cards;
  for (const auto& line : lines_of(csv, "the output of 'hl-smi'")) {
    const auto cells = words_of(line.text, ", \t\"");
    if (cells.empty() || lower_case(cells[0]) == "index") continue;
    const auto index = number_below(max_devices, cells[0]);
    const auto id = cells.size() > 1 ? number_below(max_devices, cells[1]) : std::nullopt;
    if (!index || !id || cards.contains(*index)) {
      fail(errc::bad_input, "line {} from 'hl-smi' should start with a unique index and a module ID, but is {}",
           line.number, excerpt(line.text));
    }
    const device card{.id = std::to_string(*id), .model = cells.size() > 3 ? gaudi_model(cells[3]) : ""};
    cards[*index] = cells.size() > 2 ? with_numa_info(card, root / "sys/bus/pci/devices" / cells[2]) : card;
  }
  return cards;
}

/// Adds models and memory from `hl-smi` without arguments, which prints two lines per card:
/// "| 0 HL-225 ..." and then "... 768MiB / 98304MiB ...".
inline void add_gaudi_details(std::string_view table, std::map<int, device>& cards) {
  auto card = cards.end();
  for (const auto line : words_of(table, "\r\n")) {
    const auto cells = words_of(line, "| \t");
    if (cells.size() > 1 && cells[1].starts_with("HL-")) {
      card = cards.find(number_below(max_devices, cells[0]).value_or(-1));
      if (card != cards.end()) card->second.model = gaudi_model(cells[1]);
    } else if (const auto unit = line.rfind("MiB"); card != cards.end() && unit != std::string_view::npos) {
      const auto before = line.substr(0, unit);
      const auto mebibytes = parse_integer<unsigned>(before.substr(before.find_last_of(" /") + 1));
      card->second.memory_bytes = std::int64_t{mebibytes.value_or(0)} << 20;
      card = cards.end();
    }
  }
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory gaudi::detect(const probe_context& context) {
  namespace probing = detail::probing;
  const auto rows = probing::run_vendor_tool(
      context, {.program = "hl-smi", .arguments = {"-Q", "index,module_id,bus_id,name", "-f", "csv,noheader"}});
  std::vector<device> cards;
  if (rows) {
    auto by_index = probing::read_gaudi_rows(*rows, context.root);
    try {
      probing::add_gaudi_details(probing::run_vendor_tool(context, {.program = "hl-smi"}).value_or(""), by_index);
    } catch (const error&) {
      // Ignored: the cards can be used without knowing their memory.
    }
    for (auto& [index, card] : by_index) cards.push_back(std::move(card));
  } else {
    cards = probing::gaudi_cards_in_sysfs(context.root);
  }
  for (device& card : cards) card.hardware_id = "module " + card.id;
  probing::sort_by_id(cards);  // Intel recommends grouping modules with adjacent IDs.
  return probing::make_inventory(probing::gaudi_pool(), std::move(cards));
}

}  // namespace gangway::probe
