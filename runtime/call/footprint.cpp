#include "call/footprint.h"

#include <cstring>

namespace brook::detail {

Footprint footprintOf(Call& call, const Operand& reader) {
  if (reader.role == abi::Role::Gather) {
    storeViews(call);
    return footprintOfGather(call.dispatch, *reader.parameter);
  }
  Footprint footprint = {};
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const uint64_t scaled = uint64_t{reader.view.extent[axis]} * abi::kScaleOne;
    const uint32_t extent = call.dispatch.launch.extent[axis];
    if (scaled % extent == 0 && scaled / extent <= UINT32_MAX)
      footprint[axis] = {1, static_cast<uint32_t>(scaled / extent), 0, 0};
  }
  return footprint;
}

void storeFootprints(Call& call) {
  for (const Operand& gather : call.operands) {
    if (gather.role != abi::Role::Gather) continue;
    const Footprint footprint = footprintOfGather(call.dispatch, *gather.parameter);
    std::memcpy(call.dispatch.block.data() + gather.parameter->offset + sizeof(abi::View),
                footprint.data(), sizeof footprint);
  }
}

}  // namespace brook::detail
