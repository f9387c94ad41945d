#include "call/fed_inputs.h"

#include <algorithm>
#include <vector>

namespace brook::detail {
namespace {

bool mayBeFed(const Call& call, const Operand& input) {
  if (input.role != abi::Role::Input || !input.storage().contents()->producer) return false;
  return input.window->isWhole && sameExtents(input.window->extents(), call.domain) &&
         std::ranges::none_of(call.operands, [&](const Operand& other) {
           return other.isWritten() && &other.storage() == &input.storage();
         });
}

}  // namespace

FedInputs::FedInputs(Call& call, bool readsInOrder) : call_(call) {
  for (Operand& operand : call.operands) operand.isFed = readsInOrder && mayBeFed(call, operand);
  bindStreams(call);

  // Binding the other streams may have computed some.
  std::vector<Feed::Input> owed;
  for (Operand& operand : call.operands) {
    if (!operand.isFed) continue;
    if (operand.storage().contents()->producer) {
      owed.push_back({operand.storage().contents(), operand.parameter, operand.slot});
    } else {
      call.dispatch.buffers[operand.slot] = operand.storage().forReading(*call.device);
    }
  }
  if (owed.empty()) return;
  Producer& producer = *owed[0].contents->producer;
  feed_ = producer.feed(std::move(owed), *call.kernel, *call.device, volume(call.domain));
  if (feed_) return;
  for (Operand& operand : call.operands) {
    if (operand.isFed)
      call.dispatch.buffers[operand.slot] = operand.storage().forReading(*call.device);
  }
}

void FedInputs::launch(uint64_t unitLength, uint64_t begin, uint64_t end, uint64_t bytes) {
  if (feed_) return feed_->runInto(call_.dispatch, unitLength, begin, end);
  detail::launch(call_, bytes);
}

void FedInputs::commit() {
  if (feed_) feed_->commit();
  feed_.reset();
}

}  // namespace brook::detail
