// A cheap kernel spends most of its instructions on finding its elements. So a work-item takes a
// *pack* of neighbours, which share that work and move in words of 128 bits. The instances of a
// stencil's interior share their taps too. At the border, they run one by one.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

#include "ir/launch.h"
#include "passes/gpu/interior.h"
#include "passes/gpu/lean.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kWordBytes = 16;
/// The code of all the instances of a pack, before it is simplified.
constexpr uint64_t kMostSize = 4000;
/// Beside an instance that costs more, its addresses no longer matter. Each tap has an address too.
constexpr uint64_t kMostCost = 100;
constexpr uint64_t kMostCostOfATap = 16;
/// The numbers that a pack loads and stores, which are all in registers at once.
constexpr uint64_t kMostNumbers = 128;
/// Fewer do not repay the test for the interior, unless a pack shares them.
constexpr size_t kFewestTaps = 4;

/// What each load gives an instance, or what it stores.
using Moved = llvm::DenseMap<const Instruction*, Values>;

class PackedInstance : public LeanRewriter {
public:
  /// The loads that are in `moved` have been made, and stores of own elements only go there. If it
  /// is null, the instance moves its elements itself.
  PackedInstance(Builder& builder, const LeanCall& call, const analysis::OwnElements& own,
                 const Interior::Position& position, Moved* moved)
      : LeanRewriter(builder, call, own), position_(position), moved_(moved) {}

private:
  const Value* position(unsigned axis) override {
    return axis < position_.size() ? position_[axis] : LeanRewriter::position(axis);
  }

  void rewrite(const Instruction& each) override {
    if (moved_ && each.op == Op::Store && own_.contains(&each)) {
      (*moved_)[&each] = mapAll(llvm::ArrayRef(each.operands).drop_front());
    } else if (moved_ && moved_->contains(&each)) {
      bind(each.results, moved_->at(&each));
    } else {
      LeanRewriter::rewrite(each);
    }
  }

  Interior::Position position_;
  Moved* moved_;
};

class DenseScheduler {
public:
  DenseScheduler(const Function& instance, const LeanCall& call)
      : instance_(instance),
        call_(call),
        b(*instance.context),
        launch_(*instance.context),
        own_(analysis::findOwnElements(instance)),
        interior_(instance, own_) {}

  std::optional<DenseEntry> schedule() {
    if (own_.empty() || !isPlainMap()) return std::nullopt;
    width_ = chooseWidth();
    if (width_ == 1 && interior_.taps().size() < kFewestTaps) return std::nullopt;
    Function dense = instance_;
    dense.body = b.block([&] { return runWorkItem(), Values(); });
    removeDeadCode(dense);
    const uint64_t mostCost = kMostCost + kMostCostOfATap * interior_.taps().size();
    if (costOf(dense.body) > width_ * mostCost) return std::nullopt;
    return DenseEntry{std::move(dense), width_};
  }

private:
  /// Whether it has no loops and no effects but its outputs. A gather that follows x and is no tap
  /// would have neighbouring work-items load further apart than they do one by one.
  bool isPlainMap() const {
    llvm::DenseSet<const Value*> followsX;
    bool isPlain = llvm::all_of(own_, [&](const auto& element) {
      return llvm::is_contained(instance_.body.body, element.first);
    });
    walk(instance_.body, [&](const Instruction& each) {
      const bool isFromX =
          llvm::any_of(each.operands, [&](auto* v) { return followsX.contains(v); });
      if (each.op == Op::Loop) isPlain = false;
      if (!each.memory) {
        if (isFromX || (each.op == Op::If && call_.usesPosition) ||
            (each.op == Op::Position && each.axis() == 0))
          followsX.insert(each.results.begin(), each.results.end());
      } else if (each.memory->kind == Memory::Kind::Buffer && !own_.contains(&each)) {
        isPlain &= each.memory->isReadOnly && (!isFromX || interior_.taps().contains(&each));
      }
    });
    return isPlain;
  }

  /// The fewest instances whose largest elements fill whole words.
  unsigned chooseWidth() const {
    uint32_t largest = 1;
    uint64_t numbers = 0;
    const auto note = [&](const Instruction* access) {
      largest = std::max(largest, access->memory->elementSize);
      numbers += access->fields.size();
    };
    llvm::for_each(llvm::make_first_range(own_), note);
    llvm::for_each(llvm::make_first_range(interior_.taps()), note);
    unsigned width = kWordBytes / std::gcd(kWordBytes, largest);
    const uint64_t size = sizeOf(instance_.body);
    while (width > 1 && (width * numbers > kMostNumbers || width * size > kMostSize)) width /= 2;
    return width;
  }

  void runWorkItem() {
    const Value* zero = b.constant(Scalar::U32, 0);
    const auto along = [&](unsigned axis) {
      return call_.usesPosition ? b.id(Op::GlobalId, axis) : zero;
    };
    column_ = b.id(Op::GlobalId, 0);
    first_ = {b.mul(column_, width_), along(1), along(2)};
    const Value* columns = packsIn(launch_.size(0));
    const Value* isInside = b.lt(column_, columns);
    if (call_.usesPosition) isInside = b.bitAnd(isInside, b.lt(first_[1], launch_.size(1)));
    b.when(isInside, [&] {
      const Value* row = b.add(b.mul(first_[2], launch_.size(1)), first_[1]);
      const auto together = [&] { return runPack(b.add(b.mul(row, columns), column_)), Values(); };
      if (interior_.taps().empty()) return void(together());
      b.branch(
          interior_.holds(b, first_, width_), together, [&] { return runOneByOne(), Values(); },
          Hint::Likely);
    });
  }

  void runInstance(Operand place, Moved* moved) {
    PackedInstance(b, call_, own_, {b.add(first_[0], place), first_[1], first_[2]}, moved)
        .inlineBlock(instance_.body);
  }

  void runOneByOne() {
    b.repeat(b.constant(Scalar::U32, 0), b.constant(Scalar::U32, width_),
             [&](const Value* place) { runInstance(place, nullptr); });
  }

  void runPack(const Value* pack) {
    std::vector<Moved> moved(width_);
    for (const Instruction* access : llvm::make_first_range(own_)) {
      if (access->op == Op::Load) load(*access, pack, 0, moved);
    }
    for (const auto& [access, tap] : interior_.taps())
      load(*access, b.add(packsIn(interior_.startOfRow(b, tap, first_)), column_), tap.column,
           moved);
    for (unsigned place = 0; place < width_; ++place) runInstance(place, &moved[place]);
    for (const Instruction* access : llvm::make_first_range(own_)) {
      if (access->op == Op::Store) store(*access, pack, moved);
    }
  }

  /// Gives each instance the element that lies `shift` places from its own in the pack. Whole packs
  /// are loaded, so that taps share them, and what none needs goes as dead code.
  void load(const Instruction& access, const Value* pack, int64_t shift,
            std::vector<Moved>& moved) {
    const Memory* packs = packsOf(*access.memory);
    const auto every = llvm::to_vector(llvm::seq<unsigned>(packs->fields.size()));
    std::map<int64_t, Values> loaded;
    for (unsigned place = 0; place < width_; ++place) {
      const int64_t step = llvm::divideFloorSigned(place + shift, int64_t{width_});
      Values& numbers = loaded[step];
      if (numbers.empty())
        numbers = b.load(packs, every, b.add(b.convert(pack, Scalar::U64), step));
      const int64_t first = (place + shift - step * width_) * std::ssize(access.memory->fields);
      for (const unsigned field : access.fields)
        moved[place][&access].push_back(numbers[first + field]);
    }
  }

  void store(const Instruction& access, const Value* pack, const std::vector<Moved>& moved) {
    std::vector<unsigned> fields;
    Values numbers;
    for (unsigned place = 0; place < width_; ++place) {
      for (const unsigned field : access.fields)
        fields.push_back(place * access.memory->fields.size() + field);
      numbers.append(moved[place].at(&access));
    }
    b.store(packsOf(*access.memory), fields, pack, numbers);
  }

  const Value* packsIn(const Value* elements) { return b.shr(elements, llvm::Log2_32(width_)); }

  const Memory* packsOf(const Memory& buffer) {
    const Memory*& known = packs_[&buffer];
    if (known) return known;
    Memory packs = buffer;
    packs.whole = &buffer;
    packs.elementSize *= width_;
    for (unsigned place = 1; place < width_; ++place) {
      for (const Memory::Field& field : buffer.fields)
        packs.fields.push_back({field.scalar, field.offset + place * buffer.elementSize});
    }
    return known = b.context().add(std::move(packs));
  }

  const Function& instance_;
  const LeanCall& call_;
  Builder b;
  LaunchValues launch_;
  analysis::OwnElements own_;
  Interior interior_;
  unsigned width_ = 1;
  /// The work-item's pack in its row, and the position of the first instance of that.
  const Value* column_ = nullptr;
  Interior::Position first_{};
  llvm::DenseMap<const Memory*, const Memory*> packs_;
};

}  // namespace

std::optional<DenseEntry> scheduleDense(const Function& instance, const LeanCall& call) {
  if (sizeOf(instance.body) > kMostSize) return std::nullopt;
  return DenseScheduler(instance, call).schedule();
}

}  // namespace brcc::passes
