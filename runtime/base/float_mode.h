#ifndef BROOK_BASE_FLOAT_MODE_H
#define BROOK_BASE_FLOAT_MODE_H

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brook::detail {

/// How a kernel rounds, and whether it flushes subnormals. It never traps, since lanes that are
/// switched off go on computing. Every call takes one, and <cfenv> is too slow for that.
class FloatMode {
public:
  /// Puts this thread in a mode until it ends.
  class Scope;

  /// Rounds to nearest, and keeps subnormals.
  constexpr FloatMode() = default;

  static FloatMode ofThisThread() { return FloatMode((readControl() & kSettings) | kNoTraps); }

private:
#if defined(__x86_64__)
  static constexpr uint32_t kNoTraps = 0x1F80;
  static constexpr uint32_t kSettings = 0xE040;
  static constexpr uint32_t kFlags = 0x3F;
  static uint32_t readControl() { return _mm_getcsr(); }
  static void writeControl(uint32_t bits) { _mm_setcsr(bits); }
#else
  static constexpr uint32_t kNoTraps = 0;
  static constexpr uint32_t kSettings = ~uint32_t{0x9F00};
  static constexpr uint32_t kFlags = 0;
  static uint32_t readControl() {
    uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return static_cast<uint32_t>(bits);
  }
  static void writeControl(uint32_t bits) { asm volatile("msr fpcr, %0" : : "r"(uint64_t{bits})); }
#endif

  explicit FloatMode(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = kNoTraps;
};

class FloatMode::Scope {
public:
  explicit Scope(FloatMode mode)
      : saved_(readControl()), isChanged_((saved_ & ~kFlags) != mode.bits_) {
    if (isChanged_) writeControl(mode.bits_);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    if (isChanged_) writeControl(saved_);
  }

private:
  uint32_t saved_;
  bool isChanged_;
};

}  // namespace brook::detail

#endif
