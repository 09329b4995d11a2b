#pragma once

#include <string>

#include "fake_host.hpp"

namespace support {

/// Checks that the host has `count` devices of this kind and model, and no others. It runs every vendor's probe, to
/// catch one that claims another vendor's devices. NVIDIA's is left out, because it would see the real host.
inline gw::inventory expect_only(const fake_host& host, const std::string& kind, double count,
                                 const std::string& model) {
  using namespace gw::probe;
  const all<amd, intel_gpu, neuron, tpu, gaudi, ascend> vendors;
  gw::testing::check_probe(vendors, host.context(), count == 0 ? amounts{} : amounts{{kind, count}});
  auto found = host.take_inventory(vendors);
  for (int index = 0; index < count; ++index) CHECK(device_of(found, kind, index).model == model);
  return found;
}

}  // namespace support
