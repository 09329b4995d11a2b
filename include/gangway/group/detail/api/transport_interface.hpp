#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gangway/group/detail/api/bytes.hpp>
#include <gangway/group/transport.hpp>

namespace gangway::detail {

/// A type-erased transport, so that everything above it is compiled once and `process_group` is not a template.
class transport_interface {
 public:
  virtual ~transport_interface() = default;
  virtual std::string address() = 0;
  virtual void connect(int peer, const std::string& address) = 0;
  virtual void disconnect(int peer) = 0;
  virtual std::size_t send(int peer, const_bytes head, const_bytes body) = 0;
  virtual bool progress(inbox& sink) = 0;
  virtual bool arm() = 0;
  virtual int descriptor() = 0;
  virtual bool can_fetch(int peer) = 0;
  virtual bool fetch(int peer, std::uint64_t address, bytes into) = 0;
  virtual void withdraw() = 0;
  virtual void resume_fetching(std::uint64_t generation) = 0;
  virtual bool shares_memory() = 0;
};

template <transport_policy Transport>
class transport_adapter final : public transport_interface {
 public:
  explicit transport_adapter(const membership& self) : transport_(self) {}

  std::string address() override { return transport_.address(); }
  void connect(int peer, const std::string& address) override { transport_.connect(peer, address); }
  void disconnect(int peer) override { transport_.disconnect(peer); }
  [[gnu::flatten]] std::size_t send(int peer, const_bytes head, const_bytes body) override {
    return transport_.send(peer, head, body);
  }
  [[gnu::flatten]] bool progress(inbox& sink) override { return transport_.progress(sink); }
  bool arm() override { return transport_.arm(); }
  int descriptor() override { return transport_.descriptor(); }

  bool can_fetch([[maybe_unused]] int peer) override {
    if constexpr (fetching_transport<Transport>) return transport_.can_fetch(peer);
    return false;
  }
  bool fetch([[maybe_unused]] int peer, [[maybe_unused]] std::uint64_t address, [[maybe_unused]] bytes into) override {
    if constexpr (fetching_transport<Transport>) return transport_.fetch(peer, address, into);
    return false;
  }
  void withdraw() override {
    if constexpr (fetching_transport<Transport>) transport_.withdraw();
  }
  void resume_fetching([[maybe_unused]] std::uint64_t generation) override {
    if constexpr (fetching_transport<Transport>) transport_.resume_fetching(generation);
  }
  bool shares_memory() override { return sharing_transport<Transport>; }

  const Transport& get() const { return transport_; }

 private:
  Transport transport_;
};

/// Creates a transport for one member. The built-in transports specialize this out of line, so that their code is
/// compiled once and not in each source file that names them.
template <class Transport>
std::unique_ptr<transport_interface> make_transport(const membership& self) {
  return std::make_unique<transport_adapter<Transport>>(self);
}

}  // namespace gangway::detail
