// Makes IR, and simplifies it on the way: constants fold, equal operations are made once, and
// branches that are decided or cheap disappear. So a pass that rebuilds a function also tidies it.
#pragma once

#include <concepts>
#include <memory>
#include <variant>

#include "ir/ir.h"

namespace brcc::ir {

/// A value, or a number that takes the type of the value beside it.
class Operand {
public:
  Operand(const Value* value) : content_(value) {}
  template <std::integral Integer>
  Operand(Integer number) : content_(static_cast<int64_t>(number)) {}
  Operand(double number) : content_(number) {}

private:
  friend class Builder;
  std::variant<const Value*, int64_t, double> content_;
};

class Builder {
public:
  explicit Builder(Context& context);
  ~Builder();

  Context& context() const { return context_; }
  /// Instructions remember where they came from, for remarks and late errors.
  void setLocation(Location location) { location_ = location; }

  const Value* constant(Type type, Operand number);
  const Value* constant(Scalar scalar, Operand number) { return constant(Type{scalar}, number); }
  const Value* boolean(bool truth) { return constant(Scalar::Bool, truth); }

  /// Any pure operation. Operands without lanes are spread to match those with lanes.
  const Value* pure(Op op, Scalar result, llvm::ArrayRef<const Value*> operands,
                    const Attribute& attribute = {});
  const Value* unary(Op op, const Value* a) { return pure(op, a->scalar(), a); }
  const Value* binary(Op op, Operand a, Operand b);

  const Value* add(Operand a, Operand b) { return binary(Op::Add, a, b); }
  const Value* sub(Operand a, Operand b) { return binary(Op::Sub, a, b); }
  const Value* mul(Operand a, Operand b) { return binary(Op::Mul, a, b); }
  const Value* div(Operand a, Operand b) { return binary(Op::Div, a, b); }
  const Value* rem(Operand a, Operand b) { return binary(Op::Rem, a, b); }
  const Value* min(Operand a, Operand b) { return binary(Op::Min, a, b); }
  const Value* max(Operand a, Operand b) { return binary(Op::Max, a, b); }
  const Value* bitAnd(Operand a, Operand b) { return binary(Op::And, a, b); }
  const Value* bitOr(Operand a, Operand b) { return binary(Op::Or, a, b); }
  const Value* bitNot(const Value* a) { return unary(Op::Not, a); }
  const Value* shl(Operand a, Operand b) { return binary(Op::Shl, a, b); }
  const Value* shr(Operand a, Operand b) { return binary(Op::Shr, a, b); }
  const Value* eq(Operand a, Operand b) { return binary(Op::Eq, a, b); }
  const Value* ne(Operand a, Operand b) { return binary(Op::Ne, a, b); }
  const Value* lt(Operand a, Operand b) { return binary(Op::Lt, a, b); }
  const Value* le(Operand a, Operand b) { return binary(Op::Le, a, b); }
  const Value* select(const Value* condition, Operand a, Operand b);
  const Value* mulAdd(const Value* a, Operand b, Operand c);
  const Value* math(MathFunction function, llvm::ArrayRef<const Value*> operands);
  const Value* convert(const Value* a, Scalar to);
  const Value* bitcast(const Value* a, Scalar to) { return pure(Op::Bitcast, to, a); }
  /// Position, LocalId, GroupId or GlobalId.
  const Value* id(Op op, unsigned axis) { return pure(op, Scalar::U32, {}, Axis{axis}); }

  const Value* splat(const Value* a, unsigned lanes);
  const Value* laneIndex(unsigned lanes);
  const Value* lane(const Value* a, unsigned index) {
    return pure(Op::Lane, a->scalar(), a, LaneNumber{index});
  }
  /// The operands have one type, with or without lanes. There is a lane for each of `picks`.
  const Value* shuffle(llvm::ArrayRef<const Value*> operands, llvm::ArrayRef<unsigned> picks);

  /// Any instruction on memory. It has results, with that many lanes, unless `lanes` is 0.
  Values access(Op op, const Memory* memory, llvm::ArrayRef<unsigned> fields,
                llvm::ArrayRef<const Value*> operands, unsigned lanes,
                const Attribute& attribute = {});
  Values load(const Memory* memory, llvm::ArrayRef<unsigned> fields, const Value* index);
  void store(const Memory* memory, llvm::ArrayRef<unsigned> fields, const Value* index,
             llvm::ArrayRef<const Value*> values);
  /// For memory that has one field.
  const Value* load(const Memory* memory, const Value* index) { return load(memory, 0U, index)[0]; }
  void store(const Memory* memory, const Value* index, const Value* value) {
    store(memory, 0U, index, value);
  }
  void barrier();
  void observe(llvm::ArrayRef<const Value*> operands, const Memory* memory = nullptr);

  using Body = llvm::function_ref<Values()>;
  /// Collects what `body` builds, in a block that is not placed anywhere yet.
  Block block(Body body);
  Values branch(const Value* condition, Block whenTrue, Block whenFalse,
                const Attribute& attribute = {});
  Values branch(const Value* condition, Body whenTrue, Body whenFalse,
                const Attribute& attribute = {});
  void when(const Value* condition, llvm::function_ref<void()> body);
  /// `body` gets the parameters and returns their next values. It leaves by `breakIf`, and a loop
  /// that never does gives no results.
  Values loop(llvm::ArrayRef<const Value*> initial, llvm::function_ref<Values(Values)> body);
  void breakIf(const Value* condition, llvm::ArrayRef<const Value*> results);
  /// A loop without results over [first, end).
  void repeat(const Value* first, const Value* end, llvm::function_ref<void(const Value*)> body);
  void sweep(const Value* first, const Value* count, llvm::function_ref<void(const Value*)> body);

private:
  /// The speculable instructions that are in scope.
  struct Available;

  Instruction* create(Op op, llvm::ArrayRef<const Value*> operands,
                      const Attribute& attribute = {});
  void addResult(Instruction& instruction, Type type);
  /// Appends a speculable instruction, unless an equal one is in scope already.
  const Values& intern(Instruction instruction, llvm::ArrayRef<Type> types);
  std::pair<const Value*, const Value*> resolve(Operand a, Operand b);
  Values splice(const Block& block);

  Context& context_;
  Location location_;
  std::vector<Instruction*>* body_ = nullptr;
  std::unique_ptr<Available> available_;
};

/// The simpler value that a pure operation is equal to, or null. Defined in fold.cpp.
const Value* fold(Builder& builder, Op op, Type type, llvm::ArrayRef<const Value*> operands,
                  const Attribute& attribute);

}  // namespace brcc::ir
