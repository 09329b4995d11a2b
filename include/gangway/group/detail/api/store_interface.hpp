#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// The store calls that forming a group needs, type-erased so that the bootstrap is compiled once.
class store_interface {
 public:
  virtual std::string claim(std::string_view key, std::string_view value) = 0;
  virtual void set(std::string_view key, std::string_view value) = 0;
  virtual std::optional<std::string> get(std::string_view key, deadline until) = 0;
  virtual void erase(std::string_view key) = 0;

 protected:
  ~store_interface() = default;
};

template <class Store>
class store_adapter final : public store_interface {
 public:
  explicit store_adapter(Store& store) : store_{store} {}

  std::string claim(std::string_view key, std::string_view value) override { return store_.claim(key, value); }
  void set(std::string_view key, std::string_view value) override { store_.set(key, value); }
  std::optional<std::string> get(std::string_view key, deadline until) override { return store_.get(key, until); }
  void erase(std::string_view key) override { store_.erase(key); }

 private:
  Store& store_;
};

}  // namespace gangway::detail
