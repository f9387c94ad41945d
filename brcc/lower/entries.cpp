#include "lower/entries.h"

#include <llvm/ADT/STLExtras.h>

#include "lower/body.h"
#include "lower/usage.h"

namespace brcc::lower {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Role;

class Instance {
public:
  Instance(const Kernel& kernel, ir::Builder& builder, BodyLowering& body,
           llvm::ArrayRef<Place> accumulators = {}, const Value* column = nullptr)
      : kernel_(kernel), b(builder), body_(body), accumulators_(accumulators), column_(column) {
    for (const Slot& slot : kernel.layout.slots) {
      b.setLocation(slot.variable ? slot.variable->location : kernel.function.location);
      if (slot.variable) initial_.push_back(initialValue(slot));
      if (slot.role == Role::Vout) vouts_.push_back(&slot);
    }
  }

  /// Runs the body only to count its pushes, and hands each count to a Tally or a Reserve.
  Values countPushes(Op op) {
    if (vouts_.empty()) return {};
    const std::vector<unsigned> counters = aimPushes(Values(vouts_.size(), nullptr));
    const auto muted = body_.observer().mute();
    body_.reporter().setMuted(true);
    runBody();
    body_.reporter().setMuted(false);
    body_.takeDiscarded();
    const ir::Memory* cursors = kernel_.layout.find(Role::Cursors)->buffer;
    Values firsts;
    for (unsigned i = 0; i < vouts_.size(); ++i) {
      firsts.append(
          b.access(op, cursors, i, body_.state()[counters[i]], op == Op::Reserve ? 1 : 0));
    }
    return firsts;
  }

  void run() {
    Values firsts = countPushes(Op::Reserve);
    const Value* zero = b.constant(Scalar::U32, 0);
    for (auto [first, vout] : llvm::zip(firsts, vouts_)) {
      first = b.add(SlotAccess(b, *vout).index({zero, zero, zero, zero}), first);
    }
    aimPushes(firsts);
    const std::vector<Binding> bindings = runBody();
    const Value* discarded = body_.takeDiscarded();
    for (const auto [slot, binding, old] : llvm::zip(kernel_.layout.slots, bindings, initial_)) {
      if (slot.role != Role::Output) continue;
      if (isLarge(*slot.type)) {
        storeLarge(slot, binding.place, discarded);
        continue;
      }
      Values values = body_.state().read(binding.place);
      for (auto [value, kept] : llvm::zip(values, old)) value = b.select(discarded, kept, value);
      b.setLocation(slot.variable->location);
      SlotAccess output(b, slot);
      output.store(indexIn(output, body_.position()), values);
    }
    if (const Slot* slot = kernel_.layout.find(Role::Survivors)) {
      SlotAccess survivors(b, *slot);
      b.when(b.ne(survivors.extent(0), 0), [&] {
        survivors.store(survivors.index(body_.position()),
                        b.convert(b.bitNot(discarded), Scalar::U8));
      });
    }
  }

private:
  const Value* indexIn(SlotAccess& stream, Coordinates at) {
    if (!column_) return stream.index(at);
    at[0] = b.constant(Scalar::U32, 0);
    return b.add(stream.index(at), column_);
  }

  /// Lanes past the end of a row load too, so they need an element that exists.
  const Value* clampedIndex(SlotAccess& stream, Coordinates at) {
    at[0] = b.min(at[0], b.sub(stream.extent(0), 1));
    return indexIn(stream, at);
  }
  Values loadClamped(SlotAccess& stream, const Coordinates& at) {
    return stream.load(clampedIndex(stream, at));
  }

  /// A constant, an input or an output. The first two stay where they are, unless they change or
  /// lanes would gather from them again and again.
  Place largeParameter(const Slot& slot) {
    State& state = body_.state();
    const Usage usage = usageOf(*slot.variable, *kernel_.function.body);
    SlotAccess access(b, slot);
    if (slot.role == Role::Constant) {
      Place given = state.elementAt(slot, b.constant(Scalar::U64, 0));
      return usage.mayChange ? state.copyOf(given, slot.name) : given;
    }
    const bool isInput = slot.role == Role::Input;
    Place given = state.elementAt(
        slot, clampedIndex(access, isInput ? body_.positionIn(slot) : body_.position()));
    // A scatter may be the same stream.
    const bool staysInPlace =
        isInput && !usage.mayChange && !usage.mayBeReread && !kernel_.layout.find(Role::Scatter);
    return staysInPlace ? given : state.copyOf(given, slot.name);
  }

  void storeLarge(const Slot& output, const Place& result, const Value* discarded) {
    b.setLocation(output.variable->location);
    SlotAccess access(b, output);
    const Place element = body_.state().elementAt(output, indexIn(access, body_.position()));
    b.when(b.bitNot(discarded), [&] { body_.state().copy(element, result); });
  }

  Values initialValue(const Slot& slot) {
    if (isLarge(*slot.type)) return {};
    SlotAccess access(b, slot);
    switch (slot.role) {
    case Role::Constant: return access.constant();
    case Role::Iterator: return access.iteratorValue(body_.positionIn(slot));
    case Role::Input: return loadClamped(access, body_.positionIn(slot));
    case Role::Output: return loadClamped(access, body_.position());
    default: return {};
    }
  }

  /// See Note [Padding that is passed on].
  const Value* isOnPadding(const sema::Type& type) {
    const Value* found = b.boolean(false);
    for (const auto [slot, values] : llvm::zip(kernel_.layout.slots, initial_)) {
      if (slot.role != Role::Input || slot.type != &type) continue;
      found = b.bitOr(found, isPadding(b, type, values));
    }
    return found;
  }

  /// Gives the registers that count the pushes.
  std::vector<unsigned> aimPushes(const Values& firsts) {
    std::vector<unsigned> counters;
    for (const auto [vout, first] : llvm::zip(vouts_, firsts)) {
      counters.push_back(body_.state().addRegister(b.constant(Scalar::U32, 0)));
      body_.setPushTarget(vout, {counters.back(), first, isOnPadding(*vout->type)});
    }
    return counters;
  }

  std::vector<Binding> runBody() {
    std::vector<Binding> bindings;
    const Place* accumulator = accumulators_.begin();
    for (const auto [slot, values] : llvm::zip(kernel_.layout.slots, initial_)) {
      Binding& binding = bindings.emplace_back(Binding{{}, &slot});
      if (slot.variable->isIndexed()) continue;
      if (slot.role == Role::Accumulator) {
        binding.place = *accumulator++;
      } else if (slot.role != Role::Vout && isLarge(*slot.type)) {
        binding.place = largeParameter(slot);
      } else {
        binding.place = body_.state().allocate(*slot.type, slot.name);
      }
      if (!values.empty()) body_.state().write(binding.place, values);
    }
    body_.run(kernel_.function, bindings);
    body_.reporter().finishRun();
    return bindings;
  }

  const Kernel& kernel_;
  ir::Builder& b;
  BodyLowering& body_;
  llvm::ArrayRef<Place> accumulators_;
  const Value* column_;
  /// For each declared parameter, what it holds at the start.
  std::vector<Values> initial_;
  std::vector<const Slot*> vouts_;
};

ir::Function lowerInstance(const Kernel& kernel, llvm::function_ref<void(Instance&)> action) {
  ir::Function function = kernel.emptyFunction();
  function.group = kernel.function.groupSize.value_or(function.group);
  ir::Builder builder(kernel.context);
  function.body = builder.block([&] {
    BodyLowering body(builder, kernel);
    Instance instance(kernel, builder, body);
    action(instance);
    return Values();
  });
  return function;
}

}  // namespace

ir::Function Kernel::emptyFunction() const {
  ir::Function empty{&context, function.name, function.location, {}, layout.blockSize, {}, {}};
  for (const Slot& slot : layout.slots) {
    if (slot.buffer) empty.buffers.push_back(slot.buffer);
  }
  return empty;
}

ir::Function lowerMap(const Kernel& kernel) {
  return lowerInstance(kernel, [](Instance& instance) { instance.run(); });
}

void runElement(const Kernel& kernel, ir::Builder& builder, BodyLowering& body,
                llvm::ArrayRef<Place> accumulators, const Value* column) {
  const size_t registers = body.state().registerCount();
  Instance(kernel, builder, body, accumulators, column).run();
  body.state().dropRegisters(registers);
}

ir::Function lowerPushCount(const Kernel& kernel) {
  return lowerInstance(kernel, [](Instance& instance) { instance.countPushes(Op::Tally); });
}

}  // namespace brcc::lower
