#pragma once

#include <array>
#include <memory>
#include <string>

#include <dlfcn.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail::probing {

// The parts of NVML's binary interface that the probe uses. NVIDIA gives a function a new suffix rather than change it.
using nvml_handle = void*;

struct nvml_memory {
  unsigned long long total, free, used;
};

struct nvml_pci {
  std::array<char, 16> short_address;
  unsigned domain, bus, slot, model, board;
  std::array<char, 32> address;
};

struct library_closer {
  void operator()(void* library) const { ::dlclose(library); }
};
using loaded_library = std::unique_ptr<void, library_closer>;

/// NVML between its initialisation and its shutdown, which it counts, so the program's own use is undisturbed.
class nvml {
 public:
  static constexpr int success = 0, not_found = 6, function_missing = 13;

  explicit nvml(void* library) : library_{library} { require("nvmlInit_v2"); }
  nvml(const nvml&) = delete;
  nvml& operator=(const nvml&) = delete;
  ~nvml() { call("nvmlShutdown"); }

  /// Gives NVML's status. Older drivers lack some functions.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
    return function != nullptr ? function(arguments...) : function_missing;
  }

  template <class... Arguments>
  void require(const char* name, Arguments... arguments) const {
    check(name, call(name, arguments...));
  }

  void check(const char* name, int status) const {
    if (status == success) return;
    const auto explain = reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
    const char* meaning = explain != nullptr ? explain(status) : nullptr;
    fail(errc::system, "{} gave error {} ({})", name, status, meaning != nullptr ? meaning : "unexplained");
  }

  std::string text(const char* name, nvml_handle gpu) const {
    std::array<char, 128> buffer{};
    require(name, gpu, buffer.data(), static_cast<unsigned>(buffer.size() - 1));
    return buffer.data();
  }

 private:
  void* library_;
};

}  // namespace gangway::detail::probing
