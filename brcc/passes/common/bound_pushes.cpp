// A push is stored where an earlier pass counted room for it. A driver that rounds the two passes
// differently would have it stored beyond the end. See Note [Pushes] in brook/abi.h.
#include "brook/abi.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

class PushBounder : public Rewriter {
public:
  PushBounder(Builder& builder, const Memory* vout, uint32_t view)
      : Rewriter(builder), vout_(vout), view_(view) {}

private:
  void rewrite(const Instruction& store) override {
    if (!store.memory || store.memory->uncut() != vout_) return copy(store);
    Values operands = mapAll(store.operands);
    const Value* first = operands[0];
    const unsigned lanes = operands.back()->type.lanes;
    const auto write = [&] {
      return b.access(store.op, store.memory, store.fields, operands, 0, store.attribute);
    };
    const auto writeWithin = [&](const Value*& mask, const Value* offsets) {
      mask = b.bitAnd(mask, b.lt(b.add(first, wide(offsets)), end(*store.memory)));
      return write();
    };
    if (store.op == Op::Scatter) return void(writeWithin(operands[2], operands[1]));

    const auto nearTheEnd = [&] {
      if (store.op != Op::StorePacked) return Values();
      const Value* isOn = b.convert(operands[1], Scalar::U32);
      return writeWithin(operands[1], b.sub(b.unary(Op::PrefixSum, isOn), isOn));
    };
    b.branch(b.le(b.add(first, lanes), end(*store.memory)), write, nearTheEnd, Hint::Likely);
  }

  const Value* wide(const Value* number) { return b.convert(number, Scalar::U64); }

  /// A vout starts at offset 0, and has at most two axes.
  const Value* end(const Memory& cut) {
    const auto extent = [&](uint32_t axis) {
      const uint32_t offset = view_ + offsetof(brook::abi::View, extent) + axis * sizeof(uint32_t);
      return wide(b.context().argument(Scalar::U32, offset, vout_->name + "_extent"));
    };
    const Value* columns = extent(0);
    return b.mul(b.mul(columns, extent(1)), vout_->elementSize / cut.elementSize);
  }

  const Memory* vout_;
  uint32_t view_;
};

}  // namespace

void boundPushes(Function& function, const Memory* vout, uint32_t view) {
  Builder builder(*function.context);
  PushBounder(builder, vout, view).run(function);
}

}  // namespace brcc::passes
