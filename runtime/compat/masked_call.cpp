// Kernels know nothing of masks, so that programs without one pay nothing. A masked call therefore
// runs over its whole range, and the host then restores the elements that the mask protects.
#include "compat/masked_call.h"

#include <algorithm>
#include <span>

#include "api/context.h"
#include "api/handle.h"
#include "api/submit.h"
#include "compat/arguments.h"
#include "compat/host_copy.h"

namespace brook::detail {
namespace {

using abi::Role;

/// An instance's row-major position in the outputs, and in the mask.
struct Cell {
  uint64_t element;
  uint64_t flag;
};

struct Output {
  const char* name;
  stream elements;
};

class MaskedCall {
public:
  MaskedCall(const CallRequest& request, std::vector<Output> outputs, Mask* mask)
      : request_(request),
        outputs_(std::move(outputs)),
        model_(*HandleAccess::of(outputs_[0].elements)),
        corner_(cornerOf(model_.view)),
        mask_(mask) {}

  uint64_t run() {
    findBlocked();
    std::vector<HostCopy> saved;
    for (const Output& output : outputs_) {
      if (!blocked_.empty()) saved.emplace_back(output.elements);
    }
    const std::span parameters(request_.kernel.parameters, request_.kernel.parameterCount);
    if (std::ranges::count(parameters, Role::Survivors, &abi::Parameter::role) != 0)
      survey_.survivors = stream(ElementTraits<uchar>::get(), outputs_[0].elements.shape());
    try {
      submit(request_, survey_);
    } catch (const error&) {
      // Checked mode reports its faults after the outputs have been written.
      restore(saved);
      throw;
    }
    restore(saved);
    return countWritten();
  }

private:
  /// A view meets the mask where it lies in its stream.
  void forEachCell(const Extents& origin, const Extents& size, const auto& visit) const {
    const abi::View domain = denseView(model_.extents());
    const abi::View flags = mask_ ? denseView(mask_->extents) : abi::View{};
    for (uint64_t row = 0; row * size[0] < volume(size); ++row) {
      Cell first = {origin[0], corner_[0] + origin[0]};
      uint64_t rest = row;
      for (unsigned axis = 1; axis < kMaxRank; ++axis) {
        const uint64_t position = origin[axis] + rest % size[axis];
        rest /= size[axis];
        first.element += position * pitchOf(domain, axis);
        first.flag += (corner_[axis] + position) * pitchOf(flags, axis);
      }
      for (uint32_t x = 0; x < size[0]; ++x) visit(Cell{first.element + x, first.flag + x});
    }
  }

  bool isBlocked(Cell cell) const { return mask_ && mask_->isTesting && mask_->flags[cell.flag]; }

  void findBlocked() {
    if (!mask_) return;
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      if (corner_[axis] + model_.view.extent[axis] <= mask_->extents[axis]) continue;
      fail("kernel '", request_.kernel.name, "': output '", outputs_[0].name,
           "' reaches outside the write mask of shape ", describe(mask_->extents, 2));
    }
    const Turn turn = takeTurn();
    forEachCell({}, model_.extents(), [&](Cell cell) {
      if (isBlocked(cell)) blocked_.push_back(cell.element);
    });
  }

  void restore(const std::vector<HostCopy>& saved) const {
    for (size_t index = 0; index < saved.size(); ++index) {
      HostCopy merged(outputs_[index].elements);
      for (const uint64_t element : blocked_) merged.set(element, saved[index].at(element));
      outputs_[index].elements.read(merged.data());
    }
  }

  /// Also sets the mask's flags, if it is setting.
  uint64_t countWritten() const {
    const bool mayDiscard = !survey_.survivors.isNull();
    if (!mask_ && !mayDiscard) return volume(survey_.size);
    const HostCopy survivors = mayDiscard ? HostCopy(survey_.survivors) : HostCopy(0, 1);
    uint64_t written = 0;
    const Turn turn = takeTurn();
    forEachCell(survey_.origin, survey_.size, [&](Cell cell) {
      if (isBlocked(cell) || (mayDiscard && *survivors.at(cell.element) == std::byte{})) return;
      ++written;
      if (mask_ && mask_->isSetting) mask_->flags[cell.flag] = true;
    });
    return written;
  }

  const CallRequest& request_;
  std::vector<Output> outputs_;
  const Window& model_;
  std::array<uint64_t, kMaxRank> corner_;
  Mask* mask_;
  HostVector<uint64_t> blocked_;
  Survey survey_;
};

}  // namespace

uint64_t submitMasked(const CallRequest& request, Mask* mask) {
  std::vector<Output> outputs;
  forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
    if (parameter.role == Role::Output) outputs.push_back({parameter.name, argument});
  });
  // With such an output the call is refused, or runs no instance.
  const auto isUnusable = [&](const Output& output) {
    return output.elements.elementCount() == 0 ||
           !sameExtents(HandleAccess::of(output.elements)->extents(),
                        HandleAccess::of(outputs[0].elements)->extents());
  };
  if (request.kernel.kind != abi::KernelKind::Map || outputs.empty() ||
      std::ranges::any_of(outputs, isUnusable)) {
    submit(request);
    return 0;
  }
  return MaskedCall(request, std::move(outputs), mask).run();
}

}  // namespace brook::detail
