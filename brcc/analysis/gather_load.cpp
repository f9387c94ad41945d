#include "analysis/gather_load.h"

#include <functional>

#include "brook/abi.h"

namespace brcc::analysis {

bool isPlainGather(const ir::Instruction& each) {
  return each.op == ir::Op::Gather && !each.has(ir::Hint::Cold) && !each.has(ir::Hint::Near);
}

bool isMostlyGathers(const ir::Function& function) {
  size_t fields = 0;
  unsigned lanes = 1;
  ir::walk(function.body, [&](const ir::Instruction& each) {
    if (!isPlainGather(each)) return;
    fields += each.fields.size();
    lanes = each.operands[1]->type.lanes;
  });
  if (fields <= kMostInlineFields) return false;
  // Judged as for the most lanes, so that the answer does not change with their number.
  const uint64_t rest = ir::costOf(function.body, std::not_fn(isPlainGather));
  return (ir::costOf(function.body) - rest) * brook::abi::kMaxLanes >= rest * lanes;
}

bool isMostlyLargeElements(const ir::Function& function) {
  const auto isOther = [](const ir::Instruction& each) {
    return (each.op != ir::Op::Gather && each.op != ir::Op::Scatter) || !each.memory->whole;
  };
  return 2 * ir::costOf(function.body, isOther) < ir::costOf(function.body);
}

}  // namespace brcc::analysis
