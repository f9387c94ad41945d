#include "devices/cpu/private_copies.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/element_type.h"
#include "device/tasks.h"

namespace brook::detail {
namespace {

using abi::Accumulation;
using abi::Scalar;

constexpr uint64_t kCacheLine = 64;
/// Clearing and merging a byte takes about this share of the operations that Entry::cost counts.
constexpr uint64_t kCostOfAByte = 2;
/// Only so much of an instance's cost can be thought to lie in its atomics.
constexpr uint64_t kMostCostInAtomics = 64;
constexpr uint64_t kShareOfMemory = 16;
constexpr uint64_t kMergeGrain = uint64_t{1} << 15;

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

void fillWithIdentity(const abi::Parameter& scatter, std::byte* elements, uint64_t count) {
  const uint64_t size = scatter.type->size;
  forEachNumber(*scatter.type, [&]<class T>(T, uint64_t offset) {
    const T identity = identityOf<T>(scatter.accumulation);
    std::memcpy(elements + offset, &identity, sizeof identity);
  });
  for (uint64_t done = 1; done < count; done *= 2)
    std::memcpy(elements + done * size, elements, std::min(done, count - done) * size);
}

/// A number that no instance has touched keeps its bits.
void mergeInto(const abi::Parameter& scatter, std::byte* target, const std::byte* copy,
               uint64_t count) {
  const Accumulation kind = scatter.accumulation;
  const uint64_t size = scatter.type->size;
  forEachNumber(*scatter.type, [&]<class T>(T, uint64_t offset) {
    const T identity = identityOf<T>(kind);
    for (uint64_t at = offset; at < count * size; at += size) {
      if (std::memcmp(copy + at, &identity, sizeof(T)) == 0) continue;
      T* const total = reinterpret_cast<T*>(target + at);
      *total = combined(kind, *total, *reinterpret_cast<const T*>(copy + at));
    }
  });
}

/// Calls `visit(parameter, slot, view)` for each accumulated scatter that has elements.
void forEachAccumulated(const Dispatch& dispatch, const auto& visit) {
  unsigned slot = 0;
  for (const abi::Parameter& parameter : parametersOf(*dispatch.kernel)) {
    if (parameter.role == abi::Role::Constant || parameter.role == abi::Role::Iterator) continue;
    if (parameter.accumulation != Accumulation::None) {
      abi::View view;
      std::memcpy(&view, dispatch.block.data() + parameter.offset, sizeof view);
      if (view.extent[0] != 0) visit(parameter, slot, view);
    }
    ++slot;
  }
}

}  // namespace

bool hasShortIndices(const Dispatch& dispatch) {
  bool areShort = true;
  forEachAccumulated(dispatch, [&](const abi::Parameter&, unsigned, const abi::View& view) {
    // The rows of the program's own memory need not be whole elements apart, and then a pitch is
    // huge.
    areShort &=
        std::max({view.offset, view.pitch[0], view.pitch[1], view.pitch[2]}) <= UINT32_MAX &&
        view.offset + spanOf(view) <= UINT32_MAX;
  });
  return areShort;
}

std::vector<PrivateCopies::Target> PrivateCopies::targetsOf(const Dispatch& dispatch) {
  std::vector<Target> targets;
  uint64_t offset = 0;
  forEachAccumulated(
      dispatch, [&](const abi::Parameter& parameter, unsigned slot, const abi::View& view) {
        targets.push_back({&parameter, slot, view.offset, spanOf(view), offset});
        offset += roundUp(targets.back().count * parameter.type->size, 2 * kCacheLine);
      });
  return targets;
}

bool PrivateCopies::suit(const Device& device, const Dispatch& dispatch, unsigned threads) {
  uint64_t bytes = 0;
  for (const Target& target : targetsOf(dispatch)) {
    // Through another parameter the kernel could see that the scatter is not being updated.
    if (std::ranges::count(dispatch.buffers, dispatch.buffers[target.slot]) != 1) return false;
    bytes += target.count * target.parameter->type->size;
  }
  const uint64_t instances = volume(std::to_array(dispatch.launch.size));
  const uint64_t gain = instances * std::min<uint64_t>(dispatch.entry->cost, kMostCostInAtomics);
  return bytes * (threads - 1) <=
         std::min(gain / kCostOfAByte, device.traits().largestBuffer / kShareOfMemory);
}

PrivateCopies::PrivateCopies(Device& device, const Dispatch& dispatch, unsigned threads)
    : dispatch_(dispatch),
      targets_(targetsOf(dispatch)),
      slots_(threads),
      buffers_(threads, dispatch.buffers),
      isOpen_(threads) {
  for (const Target& target : targets_)
    slotBytes_ =
        target.offset + roundUp(target.count * target.parameter->type->size, 2 * kCacheLine);
  memory_ = device.pool().acquire(slotBytes_ * (threads - 1));
}

std::byte* PrivateCopies::copyOf(const Target& target, size_t slot) const {
  return static_cast<std::byte*>(memory_.memory()) + (slot - 1) * slotBytes_ + target.offset;
}

const Memory* PrivateCopies::open(size_t slot) {
  if (slot == 0 || isOpen_[slot]) return buffers_[slot].data();
  isOpen_[slot] = true;
  for (const Target& target : targets_) {
    fillWithIdentity(*target.parameter, copyOf(target, slot), target.count);
    // The kernel indexes the whole buffer, so it gets the address where that would start.
    buffers_[slot][target.slot] =
        std::bit_cast<Memory>(std::bit_cast<uintptr_t>(copyOf(target, slot)) -
                              target.first * target.parameter->type->size);
  }
  return buffers_[slot].data();
}

void PrivateCopies::merge(Threads& threads) const {
  for (const Target& target : targets_) {
    const uint64_t size = target.parameter->type->size;
    std::byte* const totals =
        static_cast<std::byte*>(dispatch_.buffers[target.slot]) + target.first * size;
    threads.parallelFor(target.count, kMergeGrain, [&](uint64_t begin, uint64_t end) {
      const FloatMode::Scope mode(dispatch_.floatMode);
      for (size_t slot = 1; slot < slots_.count(); ++slot) {
        if (!isOpen_[slot]) continue;
        mergeInto(*target.parameter, totals + begin * size, copyOf(target, slot) + begin * size,
                  end - begin);
      }
    });
  }
}

}  // namespace brook::detail
