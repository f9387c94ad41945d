// Registers: building SSA form along structured control flow.
#include "lower/state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace brcc::lower {

Coordinates State::position() const {
  if (position_) return *position_;
  const auto along = [&](unsigned axis) { return b.id(ir::Op::Position, axis); };
  return {along(0), along(1), along(2), along(3)};
}

unsigned State::addRegister(const ir::Value* value) {
  registers_.push_back(value);
  return registers_.size() - 1;
}

ir::Values State::branch(const ir::Value* condition, ir::Builder::Body whenTrue,
                         ir::Builder::Body whenFalse, const ir::Attribute& hint) {
  if (condition->isConstant()) return condition->payload ? whenTrue() : whenFalse();
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const ir::Values before = registers_;
  ir::Block first = b.block(whenTrue);
  const ir::Values afterFirst = std::exchange(registers_, before);
  ir::Block second = b.block(whenFalse);
  dropRegisters(before.size());

  const size_t yielded = first.yields.size();
  std::vector<size_t> differing;
  for (size_t i = 0; i < registers_.size(); ++i) {
    if (afterFirst[i] == registers_[i]) continue;
    differing.push_back(i);
    first.yields.push_back(afterFirst[i]);
    second.yields.push_back(registers_[i]);
  }
  ir::Values results = b.branch(condition, std::move(first), std::move(second), hint);
  for (const auto [i, merged] : llvm::zip(differing, llvm::drop_begin(results, yielded))) {
    registers_[i] = merged;
  }
  results.resize(yielded);
  return results;
}

void State::when(const ir::Value* condition, llvm::function_ref<void()> body) {
  branch(condition, [&] { return body(), ir::Values(); }, [] { return ir::Values(); });
}

ir::Values State::registersOf(OpenLoop& loop) {
  ir::Values values = registers_;
  values.truncate(loop.parameters.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != loop.parameters[i]) loop.isChanged[i] = true;
  }
  return values;
}

void State::loop(llvm::function_ref<void()> body) {
  const ir::Values before = registers_;
  OpenLoop open{{}, std::vector<bool>(before.size())};
  const llvm::SaveAndRestore enter(loop_, &open);
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const ir::Values results = b.loop(before, [&](ir::Values parameters) {
    registers_ = open.parameters = std::move(parameters);
    body();
    return registersOf(open);
  });
  registers_ = before;
  for (size_t i = 0; i < results.size(); ++i) {
    if (open.isChanged[i]) registers_[i] = results[i];
  }
}

void State::breakIf(const ir::Value* condition) { b.breakIf(condition, registersOf(*loop_)); }

}  // namespace brcc::lower
