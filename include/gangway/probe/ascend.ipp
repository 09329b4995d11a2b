#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/ascend.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/detail/vendor_tool.hpp>

namespace gangway::detail::probing {

/// Splits a table row. A cell may contain single spaces, so only a tab or two spaces end it.
inline std::vector<std::string> ascend_cells(std::string_view line) {
  std::vector<std::string> cells;
  while (!(line = trim(line)).empty()) {
    line.remove_prefix(cells.emplace_back(line.substr(0, std::min(line.find("  "), line.find('\t')))).size());
  }
  return cells;
}

/// Parses the output of `npu-smi info -m`, whose columns differ between versions.
inline std::vector<device> read_ascend_map(std::string_view table) {
  std::vector<std::string> headings;
  const auto column = [&](const char* heading) {
    return static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
  };
  const auto has_headings = [&] { return column("Chip Logic ID") < headings.size(); };
  std::vector<device> chips;
  for (const auto& line : lines_of(table, "the output of 'npu-smi'")) {
    auto cells = ascend_cells(line.text);
    if (!has_headings()) {
      headings = std::move(cells);
      continue;
    }
    if (cells.size() != headings.size()) {
      fail(errc::bad_input, "line {} from 'npu-smi' has {} columns under {} headings", line.number, cells.size(),
           headings.size());
    }
    if (!parse_integer<unsigned>(cells[column("Chip Logic ID")])) continue;  // A management chip.
    const auto name = column("Chip Name");
    // The Ascend runtime numbers the accessible chips from 0, regardless of their slots.
    chips.push_back({.id = std::to_string(chips.size()), .model = name < cells.size() ? cells[name] : ""});
    if (const auto card = column("NPU ID"), chip = column("Chip ID"); std::max(card, chip) < cells.size()) {
      chips.back().hardware_id = fmt::format("{}/{}", cells[card], cells[chip]);
    }
  }
  if (!has_headings()) fail(errc::bad_input, "'npu-smi' printed no column \"Chip Logic ID\": {}", excerpt(table));
  return chips;
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory ascend::detect(const probe_context& context) {
  namespace probing = detail::probing;
  if (const auto table = probing::run_vendor_tool(context, {.program = "npu-smi", .arguments = {"info", "-m"}})) {
    return probing::make_inventory(probing::ascend_pool(), probing::read_ascend_map(*table));
  }
  std::vector<device> chips;
  for (const auto& [number, node] : probing::numbered_entries(context.root / "dev", "davinci")) {
    chips.push_back({.id = std::to_string(chips.size()), .hardware_id = node.filename()});
  }
  return probing::make_inventory(probing::ascend_pool(), std::move(chips));
}

}  // namespace gangway::probe
