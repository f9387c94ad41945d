#ifndef BROOK_RANKS_FINGERPRINT_H
#define BROOK_RANKS_FINGERPRINT_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace brook::detail {

/// A hash of a sequence, by which ranks tell whether they are doing the same.
class Fingerprint {
public:
  uint64_t value() const { return state_; }

  template <class... Values>
    requires(std::has_unique_object_representations_v<Values> && ...)
  Fingerprint& add(const Values&... values) {
    (addBytes(&values, sizeof values), ...);
    return *this;
  }

  void addBytes(const void* bytes, size_t size) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, static_cast<const std::byte*>(bytes) + done,
                  std::min(sizeof word, size - done));
      state_ = ((state_ ^ word) + 1) * kOdd;
      state_ ^= state_ >> 29U;
    }
  }

private:
  uint64_t state_ = 0;
};

}  // namespace brook::detail

#endif
