#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/probe/automatic.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/none.hpp>
#include <gangway/probe/take_inventory.hpp>
#include <gangway/testing/probe_conformance.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;

namespace support {

using variables = std::map<std::string, std::string>;
using amounts = std::map<std::string, double>;
using texts = std::vector<std::string>;

/// A fake root directory for sysfs and /dev, and a `PATH` that holds only the fake vendor tools that a test installs.
class fake_host : public scratch {
 public:
  void install(const std::string& program, std::string_view script) const {
    permissions(write("bin/" + program, fmt::format("#!/bin/sh\nPATH=/usr/bin:/bin\n{}\n", script)),
                std::filesystem::perms::owner_all);
  }

  /// Installs a program that prints `output` when given exactly `arguments`.
  void install(const std::string& program, std::string_view arguments, std::string_view output) const {
    write("bin/" + program + ".out", output);
    install(program, fmt::format(R"([ "$*" = '{}' ] && cat "$0.out")", arguments));
  }

  void install_neuron_ls(std::string_view output) const { install("neuron-ls", "--json-output", output); }

  void add_amd_gpus(int count) const {
    for (int n = 0; n < count; ++n) {
      write(fmt::format("sys/class/kfd/kfd/topology/nodes/{}/properties", n + 1),
            fmt::format("simd_count 416\ndevice_id 29711\nlocation_id {}\nunique_id {}\ndrm_render_minor {}\n",
                        (n + 1) << 8, 0xa0 + n, 160 + n));
      write(fmt::format("dev/dri/renderD{}", 160 + n), "");
    }
  }

  void add_intel_gpus(int count, std::string_view pci_id = "0x0bda") const {
    for (int n = 128; n < 128 + count; ++n) {
      write(fmt::format("sys/class/drm/renderD{}/device/vendor", n), "0x8086\n");
      write(fmt::format("sys/class/drm/renderD{}/device/device", n), pci_id);
      write(fmt::format("dev/dri/renderD{}", n), "");
    }
  }

  gw::probe_context context(variables environment = {}) const {
    environment["PATH"] = *this / "bin";
    return {.root = path(), .environment = environment, .until = 2min};
  }

  gw::inventory take_inventory(const gw::any_probe& probe, const variables& environment = {},
                               const amounts& configured = {}) const {
    return gw::take_inventory(probe, configured, context(environment));
  }
};

/// The IDs of one kind's devices, comma-separated.
inline std::string ids_of(const gw::inventory& host, std::string_view kind) {
  const auto* pool = host.pool(kind);
  if (pool == nullptr) return "";
  texts ids;
  for (const gw::device& each : pool->devices) ids.push_back(each.id);
  return fmt::to_string(fmt::join(ids, ","));
}

inline gw::device device_of(const gw::inventory& host, std::string_view kind, std::size_t index = 0) {
  REQUIRE(host.pool(kind) != nullptr);
  return host.pool(kind)->devices.at(index);
}

inline std::string only_warning(const gw::inventory& host) {
  CAPTURE(host.warnings);
  REQUIRE(host.warnings.size() == 1);
  return host.warnings.front();
}

/// The result of `confine` as "A=1 B=2 -C", where C is to be unset.
inline std::string confinement(const gw::inventory& host, std::string_view kind, const std::vector<int>& indices) {
  REQUIRE(host.pool(kind) != nullptr);
  texts changes;
  for (const auto& [name, value] : gw::confine(*host.pool(kind), indices)) {
    changes.push_back(value ? name + '=' + *value : '-' + name);
  }
  return fmt::to_string(fmt::join(changes, " "));
}

}  // namespace support
