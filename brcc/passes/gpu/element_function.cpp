// A map as a function of one element, which the runtime joins to others in one kernel. See Note
// [Steps] in brook/abi.h.
#include "passes/gpu/element_function.h"

#include <llvm/ADT/STLExtras.h>

#include "analysis/coordinates.h"
#include "ir/launch.h"
#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

class ElementRewriter : public Rewriter {
public:
  ElementRewriter(Builder& builder, const ElementPlaces& places)
      : Rewriter(builder), places_(places) {}

private:
  const Value* position(unsigned axis) {
    LaunchValues launch(b.context());
    const Value* rest = b.convert(b.pure(Op::Begin, Scalar::U64, {}), Scalar::U32);
    for (unsigned inner = 0; inner < axis; ++inner) rest = b.div(rest, launch.extent(inner));
    return b.sub(rest, b.mul(b.div(rest, launch.extent(axis)), launch.extent(axis)));
  }

  const Memory* numberOf(const Memory& buffer, unsigned field) {
    const Memory*& known = numbers_[{&buffer, field}];
    const auto [scalar, offset] = buffer.fields[field];
    if (!known) {
      Memory* number =
          b.context().array(Memory::Kind::Arguments, buffer.name, unsignedOf(scalar), 1);
      number->fields[0].offset = places_.lookup(&buffer) + offset;
      known = number;
    }
    return known;
  }

  void rewrite(const Instruction& each) override {
    if (each.op == Op::Position) return bind(each.results, position(each.axis()));
    if (!places_.contains(each.memory)) return copy(each);
    const Value* zero = b.constant(Scalar::U64, 0);
    for (const auto [i, field] : llvm::enumerate(each.fields)) {
      const Memory* number = numberOf(*each.memory, field);
      if (each.op == Op::Load) {
        bind(each.results[i], b.bitcast(b.load(number, zero), each.results[i]->scalar()));
      } else {
        b.store(number, zero, b.bitcast(map(each.operands[i + 1]), number->fields[0].scalar));
      }
    }
  }

  const ElementPlaces& places_;
  llvm::DenseMap<std::pair<const Memory*, unsigned>, const Memory*> numbers_;
};

}  // namespace

bool exchangeElements(Function& function, const ElementPlaces& places) {
  const analysis::OwnElements own = analysis::findOwnElements(function);
  bool isPlain = !function.isGrouped();
  walk(function.body, [&](const Instruction& each) {
    if (!each.memory || each.memory->kind != Memory::Kind::Buffer) return;
    if (!each.memory->isReadOnly || places.contains(each.memory)) isPlain &= own.contains(&each);
  });
  if (!isPlain) return false;
  Builder builder(*function.context);
  ElementRewriter(builder, places).run(function);
  return true;
}

}  // namespace brcc::passes
