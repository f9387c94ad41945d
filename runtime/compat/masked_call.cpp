// Kernels know nothing of masks, so that programs without one pay nothing. A masked call therefore
// runs over its whole range, and the host then restores the elements that the mask protects.
#include "compat/masked_call.h"

#include "compat/host_copy.h"

namespace brook::detail {
namespace {

using abi::Role;

/// An instance's row-major position in the domain, and in the mask.
struct Cell {
  uint64_t element;
  uint64_t flag;
};

HostCopy download(Device& device, const Operand& output) {
  const uint32_t size = output.storage().type().size;
  HostCopy elements(output.window->count, size);
  device.download(output.storage().forReading(device), output.window->view, size, elements.data());
  return elements;
}

class MaskedCall {
public:
  MaskedCall(Call& call, Mask* mask)
      : call_(call),
        mask_(mask),
        range_(call.dispatch.launch),
        corner_(cornerOf(call.find(Role::Output)->window->view)) {}

  uint64_t run() {
    const std::vector<uint64_t> blocked = blockedElements();
    std::vector<std::pair<const Operand*, HostCopy>> saved;
    for (const Operand& operand : call_.operands) {
      if (operand.role == Role::Output && !blocked.empty())
        saved.emplace_back(&operand, download(*call_.device, operand));
    }
    const std::vector<uint8_t> survivors = launchForSurvivors();
    for (const auto& [output, old] : saved) restore(*output, old, blocked);
    if (!mask_ && survivors.empty()) return volume(std::to_array(range_.size));

    uint64_t written = 0;
    forEachCell([&](Cell cell) {
      if (isBlocked(cell) || (!survivors.empty() && !survivors[cell.element])) return;
      ++written;
      if (mask_ && mask_->isSetting) mask_->flags[cell.flag] = true;
    });
    return written;
  }

private:
  bool isBlocked(Cell cell) const { return mask_ && mask_->isTesting && mask_->flags[cell.flag]; }

  /// A view meets the mask where it lies in its stream.
  void forEachCell(const auto& visit) const {
    const abi::View domain = denseView(call_.domain);
    const abi::View flags = mask_ ? denseView(mask_->extents) : abi::View{};
    const uint64_t rows = volume(std::to_array(range_.size)) / range_.size[0];
    for (uint64_t row = 0; row < rows; ++row) {
      Cell first = {range_.origin[0], corner_[0] + range_.origin[0]};
      uint64_t rest = row;
      for (unsigned axis = 1; axis < kMaxRank; ++axis) {
        const uint64_t position = range_.origin[axis] + rest % range_.size[axis];
        rest /= range_.size[axis];
        first.element += position * pitchOf(domain, axis);
        first.flag += (corner_[axis] + position) * pitchOf(flags, axis);
      }
      for (uint32_t x = 0; x < range_.size[0]; ++x) visit(Cell{first.element + x, first.flag + x});
    }
  }

  std::vector<uint64_t> blockedElements() const {
    std::vector<uint64_t> blocked;
    if (!mask_) return blocked;
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      if (corner_[axis] + call_.domain[axis] <= mask_->extents[axis]) continue;
      call_.refuse(describe(*call_.find(Role::Output)), " reaches outside the write mask of shape ",
                   describe(mask_->extents, 2));
    }
    forEachCell([&](Cell cell) {
      if (isBlocked(cell)) blocked.push_back(cell.element);
    });
    return blocked;
  }

  /// Returns a byte for each element of the domain, or none if the kernel cannot discard.
  std::vector<uint8_t> launchForSurvivors() {
    Device& device = *call_.device;
    Operand* operand = call_.find(Role::Survivors);
    std::vector<uint8_t> survivors(operand ? volume(call_.domain) : 0);
    if (operand) {
      operand->buffer = device.pool().acquire(survivors.size());
      operand->view = denseView(call_.domain);
      call_.dispatch.buffers[operand->slot] = operand->buffer.memory();
    }
    launchMap(call_);
    if (operand) device.download(operand->buffer.memory(), operand->view, 1, survivors.data());
    return survivors;
  }

  void restore(const Operand& output, const HostCopy& old, const std::vector<uint64_t>& blocked) {
    Device& device = *call_.device;
    HostCopy merged = download(device, output);
    for (const uint64_t element : blocked) merged.set(element, old.at(element));
    device.upload(output.storage().forUpdating(device), output.window->view,
                  output.storage().type().size, merged.data());
  }

  Call& call_;
  Mask* mask_;
  /// A copy, because the launch may flatten its own.
  abi::Launch range_;
  std::array<uint64_t, kMaxRank> corner_;
};

}  // namespace

uint64_t launchMasked(Call& call, Mask* mask) { return MaskedCall(call, mask).run(); }

}  // namespace brook::detail
