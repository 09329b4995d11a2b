// libFuzzer's entry points, for the target that GANGWAY_FUZZ_TARGET names. If GANGWAY_FUZZ_SEEDS is set, the target's
// seed inputs are written to that folder.
#include <cstdint>
#include <fstream>

#include "target.hpp"

namespace {
const fuzz::target* chosen_target = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const name = std::getenv("GANGWAY_FUZZ_TARGET");
  fuzz::require(name != nullptr && fuzz::target::all().contains(name), "GANGWAY_FUZZ_TARGET names a target");
  chosen_target = fuzz::target::all().at(name);
  const char* const folder = std::getenv("GANGWAY_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  for (int number = 0; const std::string& seed : chosen_target->seeds()) {
    std::ofstream file{std::string{folder} + "/seed-" + std::to_string(number++), std::ios::binary};
    fuzz::require((file << seed).flush().good(), "the seeds can be written");
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_target->check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
