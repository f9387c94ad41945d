#include "devices/opencl/lean_entries.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace brook::detail {
namespace {

using abi::Role;

/// A shorter row does not repay a second launch for its rest.
constexpr uint32_t kShortestSplitRow = 1U << 20U;

template <class Member>
Member memberOf(const Dispatch& dispatch, const abi::Parameter& parameter) {
  Member member;
  std::memcpy(&member, dispatch.block.data() + parameter.offset, sizeof member);
  return member;
}

bool hasDenseShape(const Dispatch& dispatch) {
  const abi::Launch& launch = dispatch.launch;
  const uint32_t width = dispatch.entry->gpu.denseWidth;
  const bool isRow = launch.size[1] == 1 && launch.size[2] == 1;
  return std::ranges::equal(launch.size, launch.extent) &&
         (isRow || dispatch.kernel->usesPosition) &&
         (launch.size[0] % width == 0 || (isRow && launch.size[0] >= kShortestSplitRow));
}

}  // namespace

bool LeanEntries::isTooLong(Memory buffer, uint64_t elementSize) const {
  const auto large = largeBuffers_.find(buffer);
  return large != largeBuffers_.end() && large->second / elementSize > UINT32_MAX;
}

LeanEntries::Choice LeanEntries::choose(const Dispatch& dispatch) const {
  const abi::Kernel& kernel = *dispatch.kernel;
  const abi::GpuForms& forms = dispatch.entry->gpu;
  const abi::Launch& launch = dispatch.launch;
  if (!forms.lean || launch.size[3] != 1 || launch.extent[3] > 1) return Choice::General;

  const auto isDomain = [&](const auto& extents) {
    return std::ranges::equal(extents, launch.extent);
  };
  bool fitsDense = forms.dense && hasDenseShape(dispatch);
  const Memory* buffer = dispatch.buffers.data();
  for (const abi::Parameter& parameter : parametersOf(kernel)) {
    if (parameter.role == Role::Constant) continue;
    if (parameter.role == Role::Iterator) {
      if (isDomain(memberOf<abi::IteratorRange>(dispatch, parameter).extent)) continue;
      return Choice::General;
    }
    if (isTooLong(*buffer++, parameter.type->size)) return Choice::General;
    const auto view = memberOf<abi::View>(dispatch, parameter);
    if (parameter.role == Role::Gather || parameter.role == Role::Scatter) {
      if (view.offset != 0) return Choice::General;
      for (unsigned axis = 1; axis < parameter.rank; ++axis)
        fitsDense = fitsDense && pitchOf(view, axis) % forms.denseWidth == 0;
    }
    // An operator's input has no extents. See Note [Folds].
    const bool followsDomain = parameter.role == Role::Input || parameter.role == Role::Output;
    if (!followsDomain || kernel.kind == abi::KernelKind::Reduce) continue;
    if (!isDomain(view.extent)) return Choice::General;
    fitsDense = fitsDense && view.offset == 0 && isDense(view);
  }
  return fitsDense ? Choice::Dense : Choice::Lean;
}

}  // namespace brook::detail
