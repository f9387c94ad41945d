#include "passes/cpu/unroller.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>

#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kMostTurns = 36;

bool isExit(const Instruction* instruction) { return instruction->op == Op::BreakIf; }

/// Sees the values from outside a loop as the rewriter around it has them.
class Trial : public Rewriter {
public:
  Trial(Builder& builder, Rewriter& outer, const Instruction& loop)
      : Rewriter(builder), outer_(outer), first_(loop.blocks[0].parameters.front()->id) {}

  const Value* map(const Value* old) override {
    return old->id < first_ ? outer_.map(old) : Rewriter::map(old);
  }

private:
  Rewriter& outer_;
  /// What the loop defines was made from here on.
  unsigned first_;
};

class Unroller : public Rewriter {
public:
  Unroller(Builder& builder, IsCandidate isCandidate, IsShort isShort)
      : Rewriter(builder), isCandidate_(isCandidate), isShort_(isShort) {}

private:
  void rewrite(const Instruction& loop) override {
    const auto turns = loop.op == Op::Loop && isCandidate_(loop) ? countTurns(loop) : std::nullopt;
    if (!turns || !isShort_(loop, *turns)) return copy(loop);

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
    if (llvm::count_if(body.body, isExit) != 1 || body.parameters.empty()) return std::nullopt;
    std::optional<unsigned> turns;
    b.block([&] {
      Values carried = mapAll(loop.operands);
      for (unsigned turn = 0; turn <= kMostTurns; ++turn) {
        Trial trial(b, *this, loop);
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

  IsCandidate isCandidate_;
  IsShort isShort_;
};

}  // namespace

void unrollLoops(Function& function, IsCandidate isCandidate, IsShort isShort) {
  Builder builder(*function.context);
  Unroller(builder, isCandidate, isShort).run(function);
}

}  // namespace brcc::passes
