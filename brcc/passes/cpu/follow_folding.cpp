#include "passes/cpu/follow_folding.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "analysis/dependence.h"
#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

bool isKnownOnlyInCall(const Instruction& instruction) {
  const Memory* memory = instruction.memory;
  if (memory) return memory->kind != Memory::Kind::Private && memory->kind != Memory::Kind::Table;
  const auto isArgument = [](const Value* each) { return each->kind == Value::Kind::Argument; };
  return isPure(instruction.op) &&
         (instruction.operands.empty() || llvm::any_of(instruction.operands, isArgument));
}

/// The math functions whose operands are made of constants and counters.
std::vector<const Instruction*> findFoldable(const Function& function) {
  const analysis::Dependence onCall(function.body, isKnownOnlyInCall);
  std::vector<const Instruction*> found;
  walk(function.body, [&](const Instruction& each) {
    if (each.op == Op::Math && !onCall.holdsFor(each.results[0])) found.push_back(&each);
  });
  return found;
}

class Follower : public Rewriter {
public:
  Follower(Builder& builder, const Function& function, const Function& unrolled)
      : Rewriter(builder) {
    // The two forms share no instructions, only their places in the source.
    std::set<std::pair<Location, MathFunction>> left;
    for (const Instruction* math : findFoldable(unrolled))
      left.emplace(math->location, math->mathFunction());
    for (const Instruction* math : findFoldable(function)) {
      if (!left.contains({math->location, math->mathFunction()})) folded_.insert(math);
    }
  }

private:
  void rewrite(const Instruction& instruction) override {
    if (!folded_.contains(&instruction)) return copy(instruction);
    Values operands = mapAll(instruction.operands);
    for (const Value*& operand : operands) operand = b.convert(operand, Scalar::F64);
    bind(instruction.results,
         b.convert(b.math(instruction.mathFunction(), operands), instruction.results[0]->scalar()));
  }

  llvm::DenseSet<const Instruction*> folded_;
};

}  // namespace

void followFolding(Function& function, const Function& unrolled) {
  Builder builder(*function.context);
  Follower(builder, function, unrolled).run(function);
}

}  // namespace brcc::passes
