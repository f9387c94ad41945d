// A stencil is often a short loop over its taps. Each tap has an interior of its own, which the
// loop would work out again for every vector. Unrolled, the offsets are constants and the interiors
// are found once for a row.
#include <llvm/ADT/STLExtras.h>

#include <optional>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kMostTurns = 25;
constexpr uint64_t kMostUnrolledCost = 1000;

bool isExit(const Instruction* instruction) { return instruction->op == Op::BreakIf; }

bool readsBuffer(const Instruction& loop) {
  bool reads = false;
  walk(loop, [&](const Instruction& each) {
    reads |= each.op == Op::Load && each.memory->kind == Memory::Kind::Buffer;
  });
  return reads;
}

class Unroller : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& loop) override {
    const auto turns = loop.op == Op::Loop && readsBuffer(loop) ? countTurns(loop) : std::nullopt;
    if (!turns || *turns * costOf(loop.blocks[0]) > kMostUnrolledCost) return copy(loop);

    const Block& body = loop.blocks[0];
    bind(body.parameters, mapAll(loop.operands));
    for (unsigned turn = 0;; ++turn) {
      for (const Instruction* instruction : body.body) {
        if (!isExit(instruction)) {
          visit(*instruction);
        } else if (turn == *turns) {
          return bind(loop.results, mapAll(llvm::ArrayRef(instruction->operands).drop_front()));
        }
      }
      bind(body.parameters, mapAll(body.yields));
    }
  }

  /// Runs the part of a loop that is all constants, to see in which turn its one exit is taken.
  std::optional<unsigned> countTurns(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    if (llvm::count_if(body.body, isExit) != 1) return std::nullopt;
    std::optional<unsigned> turns;
    b.block([&] {
      Values carried = mapAll(loop.operands);
      for (unsigned turn = 0; turn <= kMostTurns; ++turn) {
        Rewriter trial(b);
        trial.bind(body.parameters, carried);
        for (const Instruction* each : body.body) {
          const Values operands = trial.mapAll(each->operands);
          if (isExit(each) && !operands[0]->isConstant(0)) {
            if (operands[0]->isConstant()) turns = turn;
            return Values();
          }
          if (isPure(each->op) && llvm::all_of(operands, [](auto* v) { return v->isConstant(); }))
            trial.visit(*each);
        }
        carried = trial.mapAll(body.yields);
      }
      return Values();
    });
    return turns;
  }
};

}  // namespace

void unrollStencils(Function& function, const Target& /*target*/) {
  // Once for the columns of a 2D stencil and once for its rows, whose cost is known only then.
  for (int round = 0; round < 2; ++round) {
    Builder builder(*function.context);
    Unroller(builder).run(function);
  }
}

}  // namespace brcc::passes
