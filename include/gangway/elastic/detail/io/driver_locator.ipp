#pragma once

#include <atomic>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/io/driver_locator.hpp>

namespace gangway::detail::control {

inline std::atomic_ref<std::uint64_t> latest_location_offset(const shared_memory& memory) {
  return std::atomic_ref{*reinterpret_cast<std::uint64_t*>(memory.data())};
}

GANGWAY_INLINE driver_locator::driver_locator()
    : memory_{"gangway-driver", sizeof(std::uint64_t)}, end_{memory_.size()} {}

GANGWAY_INLINE void driver_locator::publish(const driver_location& location) {
  const std::string entry = wire_writer{}.put(serialize(location)).bytes();
  if (::pwrite(memory_.file().get(), entry.data(), entry.size(), static_cast<off_t>(end_)) != std::ssize(entry)) {
    fail_system("cannot tell this host's workers where the driver is");
  }
  latest_location_offset(memory_).store(std::exchange(end_, end_ + entry.size()));
}

GANGWAY_INLINE driver_locator_reader::driver_locator_reader(const std::string& path)
    : file_{descriptor::checked(::open(path.c_str(), O_RDWR | O_CLOEXEC), "cannot open " + path)}, memory_{file_} {}

GANGWAY_INLINE std::optional<driver_location> driver_locator_reader::poll() {
  const std::uint64_t offset = latest_location_offset(memory_).load();
  if (std::exchange(last_offset_, offset) == offset) return std::nullopt;
  const auto read = [this](std::uint64_t from, std::uint64_t size) {
    std::string bytes(size, '\0');
    if (::pread(file_.get(), bytes.data(), size, static_cast<off_t>(from)) != std::ssize(bytes)) {
      fail_system("cannot read where the driver is");
    }
    return bytes;
  };
  const auto size = wire_reader{read(offset, sizeof(std::uint64_t))}.take<std::uint64_t>();
  return deserialize<driver_location>(read(offset + sizeof size, size));
}

}  // namespace gangway::detail::control
