#include "device/accumulation.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/element_type.h"

namespace brook::detail {
namespace {

using abi::Accumulation;
using abi::Scalar;

template <class T>
T identityOf(Accumulation kind) {
  // The least and the greatest of floats ignore one NaN.
  if (std::is_floating_point_v<T> && kind != Accumulation::Add)
    return std::numeric_limits<T>::quiet_NaN();
  switch (kind) {
  case Accumulation::Min: return std::numeric_limits<T>::max();
  case Accumulation::Max: return std::numeric_limits<T>::lowest();
  case Accumulation::And: return static_cast<T>(-1);
  default: return -T();
  }
}

template <class T>
T combined(Accumulation kind, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (kind == Accumulation::Add) return a + b;
    return kind == Accumulation::Min ? std::fmin(a, b) : std::fmax(a, b);
  } else {
    switch (kind) {
    case Accumulation::Min: return std::min(a, b);
    case Accumulation::Max: return std::max(a, b);
    case Accumulation::And: return a & b;
    case Accumulation::Or: return a | b;
    default: return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
    }
  }
}

/// Calls `visit(zero, offset)` for each number in an element.
void forEachNumber(const abi::ElementType& type, const auto& visit) {
  for (const abi::Field& field : fieldsOf(type)) {
    for (uint64_t component = 0; component < field.width; ++component) {
      const uint64_t offset = field.offset + component * sizeOf(field.scalar);
      switch (field.scalar) {
      // NOLINTNEXTLINE(bugprone-branch-clone): each passes another type.
      case Scalar::Char: visit(int8_t(), offset); break;
      case Scalar::UChar: visit(uint8_t(), offset); break;
      case Scalar::Short: visit(int16_t(), offset); break;
      case Scalar::UShort: visit(uint16_t(), offset); break;
      case Scalar::Int: visit(int32_t(), offset); break;
      case Scalar::UInt: visit(uint32_t(), offset); break;
      case Scalar::Long: visit(int64_t(), offset); break;
      case Scalar::ULong: visit(uint64_t(), offset); break;
      case Scalar::Float: visit(float(), offset); break;
      case Scalar::Double: visit(double(), offset); break;
      default: break;  // These have no atomics.
      }
    }
  }
}

}  // namespace

void fillWithIdentity(Accumulation kind, const abi::ElementType& type, std::byte* elements,
                      uint64_t count) {
  const uint64_t size = type.size;
  forEachNumber(type, [&]<class T>(T, uint64_t offset) {
    const T identity = identityOf<T>(kind);
    std::memcpy(elements + offset, &identity, sizeof identity);
  });
  for (uint64_t done = 1; done < count; done *= 2)
    std::memcpy(elements + done * size, elements, std::min(done, count - done) * size);
}

void mergeInto(Accumulation kind, const abi::ElementType& type, std::byte* target,
               const std::byte* copy, uint64_t count) {
  const uint64_t size = type.size;
  forEachNumber(type, [&]<class T>(T, uint64_t offset) {
    const T identity = identityOf<T>(kind);
    for (uint64_t at = offset; at < count * size; at += size) {
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): bits tell -0 and NaN.
      if (std::memcmp(copy + at, &identity, sizeof(T)) == 0) continue;
      T* const total = reinterpret_cast<T*>(target + at);
      *total = combined(kind, *total, *reinterpret_cast<const T*>(copy + at));
    }
  });
}

}  // namespace brook::detail
