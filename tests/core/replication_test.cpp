#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gangway/store/detail/replication.hpp>

#include "support/catch.hpp"

namespace {

using namespace gangway::detail;
using namespace std::chrono_literals;

/// A driver and three mirrors. Write number N sets or erases one of a few keys, and stores N under `latest`.
class mirrored_store {
 public:
  explicit mirrored_store(unsigned seed) : random_{seed} { take_over(hosts_[0]); }

  int takeovers = 0, answered = 0;

  void step() {
    host& some = hosts_[random_() % hosts_.size()];
    const auto choice = random_() % 100;
    if (choice < 20) write();
    if (choice >= 20 && choice < 75) exchange(some);
    if (choice >= 75 && choice < 92 && requested_floor_) driver_->on_floor_saved(floor_ = *requested_floor_);
    if (choice >= 92 && choice < 95) disconnect(some);
    if (choice >= 95 && choice < 98) now_ += 600ms;
    if (choice >= 98 && some.copy.version >= floor_) take_over(some);
    if (const auto durable = driver_->advance(now_, true); durable >= first_serial_) {
      while (answered < written_ && serials_[answered] <= durable) ++answered;
    }
    for (const host& each : hosts_) {
      const auto latest = static_cast<int>(each.copy.table.number("latest").value());
      if (each.copy.version < floor_) continue;
      REQUIRE(latest >= answered);
      if (each.copy.version.epoch == epoch_) require_state_after(latest, each.copy.table);
    }
  }

 private:
  struct host {
    store_copy copy;
    std::optional<store_table> unfinished;
    std::optional<store_changes> in_flight;
    bool is_waiting = false;
  };

  static std::string key_of(int write) { return "key" + std::to_string(write % 5); }
  static bool erases(int write) { return write % 3 == 0; }

  static void require_state_after(int latest, const store_table& table) {
    for (int write = std::max(1, latest - 4); write <= latest; ++write) {
      REQUIRE(table.find(key_of(write)) == (erases(write) ? std::nullopt : std::optional{std::to_string(write)}));
    }
  }

  void write() {
    const std::string key = key_of(++written_), number = std::to_string(written_);
    erases(written_) ? void(table_.erase(key)) : table_.set(key, number);
    table_.set("latest", number);
    driver_->on_changed(key);
    driver_->on_changed("latest");
    serials_.push_back(driver_->head().serial);
  }

  void exchange(host& mirror) {
    if (const auto batch = std::exchange(mirror.in_flight, std::nullopt)) {
      if (batch->starts_over) mirror.unfinished.emplace();
      store_table& table = mirror.unfinished ? *mirror.unfinished : mirror.copy.table;
      for (const auto& [key, value] : batch->changes) value ? table.set(key, *value) : void(table.erase(key));
      if (batch->complete && mirror.unfinished) mirror.copy.table = *std::exchange(mirror.unfinished, std::nullopt);
      mirror.copy.version = batch->complete.value_or(mirror.copy.version);
      mirror.is_waiting = false;
    } else if (!std::exchange(mirror.is_waiting, true)) {
      driver_->on_request(&mirror, mirror.copy.version, [&](const store_changes& batch) { mirror.in_flight = batch; });
    }
  }

  void disconnect(host& mirror) {
    if (driver_) driver_->on_disconnected(&mirror);
    mirror = {std::move(mirror.copy)};
  }

  void take_over(const host& successor) {
    for (host& each : hosts_) disconnect(each);
    table_ = {};
    for (const auto key : successor.copy.table.keys()) table_.set(key, *successor.copy.table.find(key));
    requested_floor_.reset();
    const replication_options options{++epoch_, 1s, [this](store_version floor) { requested_floor_ = floor; }};
    driver_.emplace(table_, successor.copy.version, options, now_);
    written_ = static_cast<int>(table_.number("latest").value());
    first_serial_ = driver_->head().serial;
    serials_.assign(written_, first_serial_);
    takeovers += answered > 0 ? 1 : 0;
  }

  std::minstd_rand random_;
  gangway::clock::time_point now_;
  std::array<host, 3> hosts_;
  store_table table_;
  std::optional<store_replication> driver_;
  store_version floor_;
  std::optional<store_version> requested_floor_;
  std::uint64_t epoch_ = 0, first_serial_ = 0;
  int written_ = 0;
  std::vector<std::uint64_t> serials_;  ///< Of each write.
};

}  // namespace

TEST_CASE("every host that may take over has each write that was answered") {
  int takeovers = 0, answered = 0;
  for (unsigned seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    mirrored_store store{seed};
    for (int step = 0; step < 500; ++step) store.step();
    takeovers += store.takeovers;
    answered += store.answered;
  }
  CHECK(takeovers > 30);
  CHECK(answered > 300);
}
