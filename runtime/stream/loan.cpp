#include "stream/loan.h"

#include <algorithm>
#include <bit>

#include "base/element_type.h"
#include "stream/storage.h"

namespace brook::detail {
namespace {

uint64_t powerOfTwoIn(uint64_t size) { return uint64_t{1} << std::countr_zero(size); }

uint64_t alignmentOf(const abi::ElementType& type) {
  if (type.fieldCount == 0) return std::min<uint64_t>(powerOfTwoIn(type.size), alignof(uint64_t));
  uint64_t alignment = 1;
  for (const abi::Field& field : fieldsOf(type))
    alignment = std::max<uint64_t>(alignment, sizeOf(field.scalar));
  return alignment;
}

/// The number that gives `bytes` when it is multiplied by `size` modulo 2^64, as kernels multiply
/// indices. So rows of uchar3 can have any pitch. `bytes` is a multiple of powerOfTwoIn(size).
uint64_t inElements(uint64_t bytes, uint64_t size) {
  const uint64_t odd = size / powerOfTwoIn(size);
  // An odd number is its own inverse in three bits, and each step of Newton's method doubles them.
  uint64_t inverse = odd;
  while (odd * inverse != 1) inverse *= 2 - odd * inverse;
  return bytes / powerOfTwoIn(size) * inverse;
}

bool suitsKernels(const HostRegion& memory, const abi::ElementType& type) {
  return std::bit_cast<uintptr_t>(memory.first) % alignmentOf(type) == 0 &&
         std::ranges::all_of(memory.pitch,
                             [&](uint64_t pitch) { return pitch % powerOfTwoIn(type.size) == 0; });
}

}  // namespace

Loan::Loan(Loans& loans, Storage& owner, const HostRegion& memory, const abi::ElementType& type,
           bool isReadOnly)
    : loans_(loans),
      memory_(memory),
      hasGaps_(memory.hasGaps()),
      suitsKernels_(suitsKernels(memory, type)),
      isReadOnly_(isReadOnly),
      unlisted_{&owner},
      entry_(unlisted_.begin()) {}

abi::View Loan::place(const abi::View& view) const {
  if (!hasGaps_ || volume(extentsOf(view)) == 0) return view;
  abi::View placed = view;
  const uint64_t start = memory_.elementOffset(view.offset);
  placed.offset = inElements(start, memory_.elementSize);
  for (unsigned axis = 1; axis < kMaxRank; ++axis) {
    if (view.extent[axis] == 1) continue;
    const uint64_t next = memory_.elementOffset(view.offset + view.pitch[axis - 1]);
    placed.pitch[axis - 1] = inElements(next - start, memory_.elementSize);
  }
  return placed;
}

Region Loan::regionIn(const Buffer& copy) const {
  return {copy.memory(), denseView(memory_.extents), memory_.elementSize};
}

void Loan::copyTo(const Buffer& copy) {
  Device& device = copy.device();
  device.measure("(wrapped, to the device)", memory_.rowBytes() * memory_.rowCount(),
                 [&] { device.uploadRegion(regionIn(copy), memory_); });
  noteCopy();
}

void Loan::writeBack(const Buffer& copy) {
  if (!isCopyChanged_) return;
  Device& device = copy.device();
  device.measure("(wrapped, to the host)", memory_.rowBytes() * memory_.rowCount(),
                 [&] { device.downloadRegion(regionIn(copy), memory_); });
  isCopyChanged_ = false;
}

void Loan::noteCopy() noexcept {
  loans_.copied_.splice(loans_.copied_.end(), unlisted_);
  isCopyStale_ = false;
}

void Loan::noteWritten(bool isInCopy) noexcept {
  for (const Storage* other : loans_.copied_) {
    Loan& loan = *other->loan();
    if (&loan != this && !loan.isCopyChanged_ && overlap(loan.memory_, memory_))
      loan.isCopyStale_ = true;
  }
  if (!isInCopy) return;
  noteCopy();
  isCopyChanged_ = true;
}

void Loan::forgetCopy() noexcept {
  if (unlisted_.empty()) unlisted_.splice(unlisted_.end(), loans_.copied_, entry_);
  isCopyChanged_ = false;
}

void Loans::forEachCopied(const auto& isWanted, void (Storage::*action)()) {
  // The list may change during each wait.
  std::vector<std::shared_ptr<Storage>> wanted;
  for (Storage* storage : copied_) {
    if (isWanted(*storage->loan())) wanted.push_back(storage->shared_from_this());
  }
  for (const std::shared_ptr<Storage>& storage : wanted) {
    const Claims claim(monitor_, *storage);
    (*storage.*action)();
  }
}

void Loans::prepareToUse(const Storage& storage) {
  const Loan* used = storage.loan();
  if (!used) return;
  forEachCopied(
      [&](const Loan& loan) {
        return &loan != used && loan.isCopyChanged_ && overlap(loan.memory_, used->memory_);
      },
      &Storage::writeBack);
}

void Loans::giveBack(const Storage& storage) {
  const HostRegion& memory = storage.loan()->memory_;
  forEachCopied([&](const Loan& loan) { return overlap(loan.memory_, memory); },
                &Storage::giveBack);
}

void Loans::giveBackAll() {
  forEachCopied([](const Loan&) { return true; }, &Storage::giveBack);
}

}  // namespace brook::detail
