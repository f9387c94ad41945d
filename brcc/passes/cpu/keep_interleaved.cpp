// Memory holds the fields of an element side by side, and a vector holds one field of many
// elements. Sorting the one into the other can cost more than all of a kernel's arithmetic.
//
// It is needless where each field goes through the same operations, as the channels of a pixel or
// the entries of a small matrix do. Those operations can as well run on the numbers in the order in
// which they lie in memory. So this pass works back from each wide store, through bundles: the N
// values that play the same part for the N fields. It computes each bundle as N chunks instead,
// where chunk m has the numbers m * lanes and following of the interleaved whole.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <set>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

using Bundle = Values;

constexpr size_t kMostFields = 32;
/// Bounds the code, since bundles may overlap, and the depth of the recursion.
constexpr size_t kMostBundles = 1024;

bool isArrayOfNumbers(const Memory& memory) {
  const Scalar scalar = memory.fields[0].scalar;
  return memory.kind == Memory::Kind::Buffer && memory.fields.size() > 1 &&
         memory.fields.size() <= kMostFields &&
         memory.elementSize == memory.fields.size() * bytesOf(scalar) &&
         llvm::all_of(memory.fields, [&](const auto& field) { return field.scalar == scalar; });
}

enum class Source : uint8_t {
  Uniform,
  Load,
  Arithmetic,
  /// The results of a branch or a loop, or a loop's parameters.
  Control,
  /// Has to be shuffled together.
  Other,
};

Source sourceOf(const Bundle& bundle) {
  const Value* first = bundle[0];
  const auto all = [&](auto test) { return llvm::all_of(bundle, test); };
  if (all([](const Value* v) { return v->isConstant() || v->resultOf(Op::Splat); }))
    return Source::Uniform;
  if (!all([&](const Value* v) { return v->definer && v->kind == first->kind; }))
    return Source::Other;

  const Instruction& model = *first->definer;
  const bool haveOneDefiner = all([&](const Value* v) { return v->definer == &model; });
  if (haveOneDefiner && model.op == Op::LoadLanes && isArrayOfNumbers(*model.memory))
    return Source::Load;
  if (llvm::all_equal(bundle)) return Source::Other;
  if (haveOneDefiner && !model.blocks.empty()) return Source::Control;

  const auto isAlike = [](const Value* a, const Value* b) {
    return a->type == b->type && (a->isVector() || a == b);
  };
  const auto followsModel = [&](const Value* v) {
    return v->definer->op == model.op && v->definer->attribute == model.attribute &&
           std::ranges::equal(v->definer->operands, model.operands, isAlike);
  };
  return isLaneByLane(model.op) && all(followsModel) ? Source::Arithmetic : Source::Other;
}

Bundle operandOf(const Bundle& bundle, size_t i) {
  return Bundle(llvm::map_range(bundle, [&](const Value* v) { return v->definer->operands[i]; }));
}

/// The members of `to` that stand where the bundle's stand in `from`.
Bundle counterpart(const Bundle& bundle, const Values& from, llvm::ArrayRef<const Value*> to) {
  return Bundle(llvm::map_range(
      bundle, [&](const Value* v) { return to[llvm::find(from, v) - from.begin()]; }));
}

Bundle storedBy(const Instruction& store) {
  Bundle bundle(store.fields.size());
  for (const auto [field, value] : llvm::zip(store.fields, llvm::drop_begin(store.operands)))
    bundle[field] = value;
  return bundle;
}

/// The stores that are worth a try, and the bundles that branches and loops have to hand on for
/// them.
class Plan {
public:
  explicit Plan(const Block& body) {
    // Where a store may also go lane by lane, its fields are needed apart in any case.
    llvm::DenseSet<const Value*> scattered;
    walk(body, [&](const Instruction& each) {
      if (each.op == Op::Scatter) scattered.insert(each.operands.begin(), each.operands.end());
    });
    walk(body, [&](const Instruction& each) {
      if (each.op != Op::StoreLanes || !isArrayOfNumbers(*each.memory) ||
          each.fields.size() != each.memory->fields.size()) {
        return;
      }
      const Bundle bundle = storedBy(each);
      if (llvm::any_of(bundle, [&](auto* v) { return v->definer && scattered.contains(v); }))
        return;
      stores.insert(&each);
      need(bundle);
    });
  }

  bool isWorthTrying() const { return !stores.empty() && seen_.size() < kMostBundles; }

  llvm::DenseSet<const Instruction*> stores;
  llvm::DenseMap<const Instruction*, std::vector<Bundle>> results;
  llvm::DenseMap<const Instruction*, std::vector<Bundle>> parameters;

private:
  void need(const Bundle& bundle) {
    if (seen_.size() == kMostBundles || !seen_.insert(bundle).second) return;
    const Source source = sourceOf(bundle);
    if (source == Source::Control) needFromControl(bundle, *bundle[0]->definer);
    if (source != Source::Arithmetic) return;
    for (const auto [i, operand] : llvm::enumerate(bundle[0]->definer->operands)) {
      if (operand->isVector()) need(operandOf(bundle, i));
    }
  }

  void needFromControl(const Bundle& bundle, const Instruction& control) {
    const Block& body = control.blocks[0];
    if (bundle[0]->kind == Value::Kind::Parameter) {
      parameters[&control].push_back(bundle);
      need(counterpart(bundle, body.parameters, control.operands));
      need(counterpart(bundle, body.parameters, body.yields));
      return;
    }
    results[&control].push_back(bundle);
    if (control.op == Op::If) {
      for (const Block& arm : control.blocks)
        need(counterpart(bundle, control.results, arm.yields));
      return;
    }
    for (const Instruction* exit : body.body) {
      if (exit->op == Op::BreakIf)
        need(counterpart(bundle, control.results, llvm::ArrayRef(exit->operands).drop_front()));
    }
  }

  std::set<Bundle> seen_;
};

/// Builds the chunks beside the old values, which are then dead code if all went well.
class Interleaver : public Rewriter {
public:
  Interleaver(Builder& builder, const Plan& plan) : Rewriter(builder), plan_(plan) {}

private:
  using Chunks = std::map<Bundle, const Value*>;

  void rewrite(const Instruction& instruction) override {
    if (plan_.stores.contains(&instruction)) return store(instruction);
    if (instruction.op == Op::If) return rewriteIf(instruction);
    if (instruction.op == Op::Loop) return rewriteLoop(instruction);
    if (instruction.op == Op::LoadLanes && isArrayOfNumbers(*instruction.memory)) load(instruction);
    copy(instruction);
  }

  const Memory* numbersOf(const Memory& buffer) {
    const Memory*& known = numbers_[&buffer];
    if (!known) {
      Memory numbers = buffer;
      numbers.fields.resize(1);
      numbers.elementSize = bytesOf(buffer.fields[0].scalar);
      numbers.whole = &buffer;
      known = b.context().add(std::move(numbers));
    }
    return known;
  }

  const Value* indexOfChunk(const Instruction& access, size_t m, unsigned lanes) {
    return b.add(b.mul(map(access.operands[0]), access.memory->fields.size()), m * lanes);
  }

  void load(const Instruction& load) {
    const unsigned lanes = load.results[0]->type.lanes;
    Values& chunks = loaded_[&load];
    for (size_t m = 0; m < load.memory->fields.size(); ++m) {
      chunks.append(b.access(Op::LoadLanes, numbersOf(*load.memory), 0U,
                             indexOfChunk(load, m, lanes), lanes));
    }
  }

  void store(const Instruction& store) {
    for (const auto [m, chunk] : llvm::enumerate(chunksOf(storedBy(store)))) {
      b.access(Op::StoreLanes, numbersOf(*store.memory), 0U,
               {indexOfChunk(store, m, chunk->type.lanes), chunk}, 0, store.attribute);
    }
  }

  /// What a block hands on as `values`, and after them the chunks of the bundles among `targets`.
  Values handOn(llvm::ArrayRef<const Value*> values, const Values& targets,
                const std::vector<Bundle>& bundles) {
    Values all = mapAll(values);
    for (const Bundle& bundle : bundles) all.append(chunksOf(counterpart(bundle, targets, values)));
    return all;
  }

  void receive(const Values& targets, const std::vector<Bundle>& bundles,
               llvm::ArrayRef<const Value*> all) {
    bind(targets, all.take_front(targets.size()));
    all = all.drop_front(targets.size());
    for (const Bundle& bundle : bundles) {
      received_[bundle] = Values(all.take_front(bundle.size()));
      all = all.drop_front(bundle.size());
    }
  }

  void rewriteIf(const Instruction& branch) {
    const std::vector<Bundle> bundles = plan_.results.lookup(&branch);
    const auto arm = [&](size_t i) {
      inlineBlock(branch.blocks[i]);
      return handOn(branch.blocks[i].yields, branch.results, bundles);
    };
    receive(branch.results, bundles,
            b.branch(
                map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); },
                branch.attribute));
  }

  void rewriteLoop(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    const std::vector<Bundle> carried = plan_.parameters.lookup(&loop);
    const std::vector<Bundle> results = plan_.results.lookup(&loop);
    const auto turn = [&](const Values& parameters) {
      receive(body.parameters, carried, parameters);
      for (const Instruction* each : body.body) {
        if (each->op != Op::BreakIf) {
          visit(*each);
          continue;
        }
        b.breakIf(map(each->operands[0]),
                  handOn(llvm::ArrayRef(each->operands).drop_front(), loop.results, results));
      }
      return handOn(body.yields, body.parameters, carried);
    };
    receive(loop.results, results, b.loop(handOn(loop.operands, body.parameters, carried), turn));
  }

  /// One chunk is finished before the next starts, so that few values are alive at once.
  Values chunksOf(const Bundle& bundle) {
    Values chunks;
    for (size_t m = 0; m < bundle.size(); ++m) {
      Chunks known;
      chunks.push_back(chunkOf(bundle, m, known));
    }
    return chunks;
  }

  const Value* chunkOf(const Bundle& bundle, size_t m, Chunks& known) {
    const Value*& chunk = known[bundle];
    if (chunk) return chunk;
    const Source source = sourceOf(bundle);
    if (source == Source::Control) return chunk = received_.at(bundle)[m];
    if (source != Source::Arithmetic) return chunk = shuffle(bundle, source, m);
    const Instruction& model = *bundle[0]->definer;
    Values operands;
    for (const auto [i, operand] : llvm::enumerate(model.operands))
      operands.push_back(operand->isVector() ? chunkOf(operandOf(bundle, i), m, known)
                                             : map(operand));
    return chunk = b.pure(model.op, bundle[0]->scalar(), operands, model.attribute);
  }

  const Value* shuffle(const Bundle& bundle, Source source, size_t m) {
    const unsigned lanes = bundle[0]->type.lanes;
    const Instruction* load = source == Source::Load ? bundle[0]->definer : nullptr;
    llvm::SmallVector<unsigned, 16> picks;
    for (const size_t number : llvm::seq(m * lanes, (m + 1) * lanes)) {
      const size_t element = number / bundle.size();
      const size_t member = number % bundle.size();
      if (load) {
        const size_t result = llvm::find(load->results, bundle[member]) - load->results.begin();
        picks.push_back(element * load->memory->fields.size() + load->fields[result]);
      } else {
        picks.push_back(source == Source::Uniform ? member : member * lanes + element);
      }
    }
    if (source != Source::Uniform) return b.shuffle(load ? loaded_[load] : mapAll(bundle), picks);
    Values numbers;
    for (const Value* v : bundle) {
      numbers.push_back(v->isConstant() ? b.context().constant({v->scalar()}, v->payload)
                                        : map(v->definer->operands[0]));
    }
    return b.shuffle(numbers, picks);
  }

  const Plan& plan_;
  llvm::DenseMap<const Memory*, const Memory*> numbers_;
  llvm::DenseMap<const Instruction*, Values> loaded_;
  std::map<Bundle, Values> received_;
};

/// The operations on vectors along the likely path. A vector that is picked from n others costs n
/// - 1.
double workOf(const Block& block) {
  constexpr double kTurns = 16;
  constexpr size_t kMostShuffles = 6;
  double work = 0;
  for (const Instruction* each : block.body) {
    if (each->op == Op::LoadLanes || each->op == Op::StoreLanes) {
      const size_t chunks = each->memory->fields.size();
      work +=
          static_cast<double>(chunks + each->fields.size() * std::min(chunks - 1, kMostShuffles));
    } else if (each->op == Op::Shuffle) {
      const bool isUniform = !each->operands[0]->isVector();
      work += isUniform ? 0 : std::max(static_cast<double>(each->operands.size()) - 1, 1.0);
    } else if (each->op == Op::Loop) {
      work += kTurns * workOf(each->blocks[0]);
    } else if (each->op == Op::If) {
      work += workOf(each->blocks[0]) + (each->has(Hint::Likely) ? 0 : workOf(each->blocks[1]));
    } else if (!each->results.empty() && each->results[0]->isVector()) {
      work += each->op == Op::Div || each->op == Op::Sqrt || each->op == Op::Math ? 8 : 1;
    }
  }
  return work;
}

}  // namespace

void keepInterleaved(Function& function, const Target& target) {
  bool storesFields = false;
  walk(function.body, [&](const Instruction& each) {
    storesFields |= each.op == Op::StoreLanes && isArrayOfNumbers(*each.memory);
  });
  if (!storesFields) return;
  // Dead code would distort the costs.
  simplify(function, target);
  const Plan plan(function.body);
  if (!plan.isWorthTrying()) return;
  Function interleaved = function;
  Builder builder(*function.context);
  Interleaver(builder, plan).run(interleaved);
  removeDeadCode(interleaved);
  if (workOf(interleaved.body) < workOf(function.body)) function = std::move(interleaved);
}

}  // namespace brcc::passes
