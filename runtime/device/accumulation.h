// The arithmetic of copies of a scatter. See Note [Accumulated scatters].
#ifndef BROOK_DEVICE_ACCUMULATION_H
#define BROOK_DEVICE_ACCUMULATION_H

#include <cstddef>
#include <cstdint>

#include "brook/abi.h"

namespace brook::detail {

void fillWithIdentity(abi::Accumulation kind, const abi::ElementType& type, std::byte* elements,
                      uint64_t count);

/// A number that no instance has touched in `copy` keeps its bits in `target`.
void mergeInto(abi::Accumulation kind, const abi::ElementType& type, std::byte* target,
               const std::byte* copy, uint64_t count);

}  // namespace brook::detail

#endif
