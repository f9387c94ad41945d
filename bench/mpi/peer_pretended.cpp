// Stands in for libbrook-mpi.so as the middle one of PRETENDED_RANKS ranks, and moves nothing. It
// shows what the runtime itself costs in a job that large, and counts what would be sent.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ranks/transport.h"

namespace brook::detail {
namespace {

class Pretence final : public Transport {
public:
  Place inJob() const override { return {count_ / 2, count_}; }
  Place onMachine() const override { return {}; }

  void startComparing(uint64_t) override { ++comparisons_; }
  bool hasCompared() override { return true; }
  bool wereEqual() override { return true; }

  void send(unsigned, uint64_t, std::span<const std::byte>) override { ++messages_; }
  void receive(unsigned, uint64_t, std::span<std::byte>) override {}
  bool haveMessagesEnded() override { return false; }
  void awaitMessages() override {}

  // A stencil needs no other collective.
  void share(std::byte*, std::span<const Piece>) override { std::abort(); }
  void gather(const void*, unsigned, void*) override { std::abort(); }
  void merge(std::byte*, uint64_t, uint32_t, const Merge&) override { std::abort(); }
  void sum(std::span<uint64_t>) override { std::abort(); }
  void sumBefore(std::span<uint64_t>) override { std::abort(); }
  void trade(const std::byte*, std::span<const uint64_t>, uint32_t, std::byte*) override {
    std::abort();
  }
  void gatherOnMachine(const void* own, unsigned bytes, void* all) override {
    std::memcpy(all, own, bytes);
  }

  void close() override { std::printf("%lu %lu\n", messages_, comparisons_); }
  void abort(int) override {}

private:
  unsigned count_ = std::strtoul(std::getenv("PRETENDED_RANKS"), nullptr, 10);
  uint64_t messages_ = 0;
  uint64_t comparisons_ = 0;
};

}  // namespace

Transport* brook_open_transport(void (*)(void*), void*) { return new Pretence; }

}  // namespace brook::detail
