#include "passes/cpu/row_plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "analysis/dependence.h"
#include "passes/cpu/wrap_rows.h"
#include "passes/cpu/wrap_taps.h"

namespace brcc::passes {
namespace {

using namespace ir;
using analysis::Dependence;

/// A larger kernel gets no second body for narrow rows, for the sake of compile time.
constexpr uint64_t kLargestCopied = 400;
/// The level with fewer bytes of registers than this is SSE, which few machines are left with. It
/// is not worth the compile time of wrapping either.
constexpr unsigned kFewestRegisterBytes = 512;
/// In cells a gather is inlined, and in a wrapped body it is a call.
constexpr size_t kMostUnexpectedGathers = 6;
/// About what it costs to find x and y in each lane.
constexpr uint64_t kCostOfWrapping = 6;

/// Past this, a turn has enough work of its own to hide its loads and its chains of results.
constexpr uint64_t kCostliestJammedTurn = 48;
constexpr uint64_t kLargestJammed = 1200;
constexpr uint64_t kMostJammedRows = 8;
/// Half of this where columns are read, since their lines may all fall into one set of the cache.
constexpr unsigned kStripWidth = 32;
constexpr unsigned kBandRows = 32;
constexpr unsigned kJammedBandRows = 48;

class Planner {
public:
  Planner(const Function& function, const analysis::OwnElements& own, const Target& target)
      : function_(function),
        own_(own),
        target_(target),
        byX_(along(0)),
        byY_(along(1)),
        byData_(function.body,
                [&](const Instruction& each) {
                  return own.contains(&each) || analysis::isPerInstance(each) ||
                         (each.op == Op::Load && byX_.holdsFor(each.operands[0]));
                }),
        taps_(analysis::findTaps(function, own)) {
    taps_.remove_if([&](const auto& entry) { return !canWrap(entry.second); });
    survey(function.body, nullptr);
  }

  RowPlan plan() const {
    RowPlan plan;
    // A fold has no output. Its launches are mostly a single row, which jamming would only repeat.
    if (hasOutput_ && !keepsOrder_) {
      plan.jammedRows = countJammedRows();
      if (plan.jammedRows > 1 || columnsInALine_ != 0) {
        plan.readsColumns = columnsInALine_ != 0;
        // A strip uses all of each cache line that it reads down a column, or writes.
        plan.bandRows = plan.readsColumns ? std::max(kBandRows, columnsInALine_) : kJammedBandRows;
        plan.stripWidth =
            plan.readsColumns ? std::max(kStripWidth / 2, columnsInALine_) : kStripWidth;
      }
    }
    if (target_.registerBytes < kFewestRegisterBytes) return plan;
    const bool loopsOverRows = plan.jammedRows > 1 || loopsOverRow_;
    if (!loopsOverRows && plan.stripWidth != 0 && readsColumnsOfNumbers_ && !hasArrays_ &&
        kMergedColumns * sizeOf(function_.body) <= kLargestJammed) {
      plan.jammedRows = kMergedColumns;
    }
    if (!loopsOverRows) chooseWrapping(plan);
    considerCells(plan, loopsOverRows);
    return plan;
  }

private:
  void chooseWrapping(RowPlan& plan) const {
    const uint64_t lost = costOf(rowWork_) + kCostOfWrapping;
    if (plan.jammedRows == 1 &&
        (!usesY_ || (!needsRows_ && taps_.empty() && 8 * lost <= costOf(function_.body)))) {
      plan.wrapping = RowPlan::Wrapping::InPlace;
      if (!indexesByX_) plan.widestDenseRow = RowWrapper::kWidestRow;
    } else if (sizeOf(function_.body) <= kLargestCopied) {
      plan.wrapping = RowPlan::Wrapping::Apart;
      plan.taps = taps_;
      if (!indexesByX_ && !needsRows_)
        plan.widestDenseRow = taps_.empty() ? 4 * target_.lanes : RowWrapper::kWidestRow;
    }
  }

  /// Cells take the place of a second body that has no taps. A further one costs compile time, so
  /// the gathers have to show that it will run.
  void considerCells(RowPlan& plan, bool loopsOverRows) const {
    if (!hasOutput_ || keepsOrder_ || sizeOf(function_.body) > kLargestCopied) return;
    CellGathers gathers = findCellGathers(function_, own_);
    const auto followsZ = [](const auto& entry) { return entry.second.follows(2); };
    const bool isExpected = suggestShortRows(gathers, *function_.context) ||
                            (loopsOverRows && llvm::any_of(gathers, followsZ));
    const bool isFree = plan.wrapping == RowPlan::Wrapping::Apart && taps_.empty() &&
                        gathers.size() <= kMostUnexpectedGathers;
    if (!isExpected && !isFree) return;
    plan.cells = {std::move(gathers),
                  std::max(target_.lanes - 1, isFree ? plan.widestDenseRow : 0)};
    if (plan.wrapping == RowPlan::Wrapping::Apart) plan.wrapping = RowPlan::Wrapping::Never;
    plan.taps.clear();
  }

  /// What depends on the position other than through the instance's own elements.
  Dependence along(unsigned axis) const {
    return Dependence(
        function_.body,
        [&](const Instruction& each) { return each.op == Op::Position && each.axis() == axis; },
        [&](const Instruction& each) { return own_.contains(&each); });
  }

  bool canWrap(const analysis::Tap& tap) const {
    const auto varies = [&](const Value* at) {
      return at && (byX_.holdsFor(at) || byY_.holdsFor(at) || byData_.holdsFor(at));
    };
    return std::abs(tap.reach) <= TapWrapper::kLongestReach &&
           llvm::none_of(llvm::drop_begin(tap.at, 2), varies);
  }

  bool isOfRow(const Value* value) const {
    return byY_.holdsFor(value) && !byX_.holdsFor(value) && !byData_.holdsFor(value);
  }

  void survey(const Block& block, const Instruction* loop) {
    for (Instruction* each : block.body) {
      if (each->memory) {
        surveyAccess(*each, loop);
      } else if (!each->blocks.empty()) {
        usesY_ |= byY_.steers(*each);
        needsRows_ |= byY_.steers(*each) && !byX_.steers(*each) && !byData_.steers(*each);
        for (const Block& nested : each->blocks) survey(nested, each->op == Op::Loop ? each : loop);
      } else if (isPure(each->op) && isOfRow(each->results[0]) && !isOwnIndex(*each)) {
        rowWork_.body.push_back(each);
        needsRows_ |= loop != nullptr;
      }
    }
  }

  /// Whether it is of the kind that the indices of own elements are made of.
  static bool isOwnIndex(const Instruction& step) {
    return step.op == Op::Resize || step.results[0]->scalar() == Scalar::U64;
  }

  void surveyAccess(const Instruction& access, const Instruction* loop) {
    const bool isOwn = own_.contains(&access);
    for (const Value* operand : llvm::drop_begin(access.operands, isOwn ? 1 : 0))
      usesY_ |= byY_.holdsFor(operand);
    hasOutput_ |= isOwn && access.memory->isStreamed;
    if (isOwn || taps_.contains(&access)) return;
    const bool isPrivate = access.memory->kind == Memory::Kind::Private;
    hasArrays_ |= isPrivate;
    keepsOrder_ |= classOf(access.op) == OpClass::Writes && !isPrivate;

    const Value* index = access.operands[0];
    if (byData_.holdsFor(index)) return;
    indexesByX_ |= byX_.holdsFor(index);
    needsRows_ |= byY_.holdsFor(index);
    loopsOverRow_ |= loop && byY_.holdsFor(index);
    if (loop && byX_.holdsFor(index)) sharingLoops_.push_back(loop);
    sharesLoads_ |= loop && byX_.holdsFor(index) && !byY_.holdsFor(index);

    const auto found = analysis::coordinatesOf(access, *function_.context);
    if (!found || !found->at[0] || !byY_.holdsFor(found->at[0])) return;
    const bool isColumn = llvm::any_of(llvm::drop_begin(found->at),
                                       [&](const Value* at) { return at && byX_.holdsFor(at); });
    if (isColumn) {
      columnsInALine_ = std::max<unsigned>(
          columnsInALine_,
          llvm::bit_ceil(llvm::divideCeil(kCacheLine, access.memory->elementSize)));
    }
    readsColumnsOfNumbers_ |=
        isColumn && !byX_.holdsFor(found->at[0]) && access.memory->fields.size() == 1;
  }

  /// As many as leave a quarter of the registers for what the rows share.
  unsigned countJammedRows() const {
    if (hasArrays_ || !loopsOverRow_) return 1;
    uint64_t bytes = 0;
    for (const Instruction* loop : sharingLoops_) {
      const Block& turn = loop->blocks[0];
      if (byY_.steers(*loop) || byData_.steers(*loop) || costOf(turn) > kCostliestJammedTurn)
        continue;
      uint64_t carried = 0;
      for (const Value* parameter : turn.parameters) {
        if (byY_.holdsFor(parameter)) carried += std::max(bytesOf(parameter->scalar()), 4U);
      }
      bytes = std::max(bytes, carried * target_.lanes);
    }
    if (bytes == 0) return 1;
    // Columns that are merged need more.
    const uint64_t room = target_.registerBytes / 4 * (columnsInALine_ != 0 ? 2 : 3);
    const uint64_t rows = std::min({sharesLoads_ ? kMostJammedRows : kMostJammedRows / 2,
                                    room / bytes, kLargestJammed / sizeOf(function_.body)});
    if (columnsInALine_ != 0) return std::max<uint64_t>(llvm::bit_floor(rows), 1);
    // Each of these divides a band.
    return rows == 5 || rows == 7 ? rows - 1 : std::max<uint64_t>(rows, 1);
  }

  const Function& function_;
  const analysis::OwnElements& own_;
  const Target& target_;
  Dependence byX_;
  Dependence byY_;
  /// What differs from lane to lane in a way that no analysis follows.
  Dependence byData_;
  analysis::Taps taps_;

  bool usesY_ = false;
  /// Whether an index, a branch or a loop gains from y being the same in all lanes.
  bool needsRows_ = false;
  bool loopsOverRow_ = false;
  bool indexesByX_ = false;
  /// Not 0 if neighbours in a row read different rows, and neighbours in a column the same one.
  unsigned columnsInALine_ = 0;
  bool readsColumnsOfNumbers_ = false;
  /// Scatters, atomics and pushes could show the order in which instances run.
  bool keepsOrder_ = false;
  bool hasArrays_ = false;
  bool hasOutput_ = false;
  /// The arithmetic that a row shares.
  Block rowWork_;
  /// Whether a loop loads what is the same for a whole column of instances.
  bool sharesLoads_ = false;
  /// Those with an index that follows x. A column of instances shares at least its tests.
  std::vector<const Instruction*> sharingLoops_;
};

}  // namespace

RowPlan planRows(const Function& function, const analysis::OwnElements& own, const Target& target) {
  return function.isGrouped() ? RowPlan() : Planner(function, own, target).plan();
}

unsigned preferredRows(const Function& function) {
  constexpr Target kTypical{.lanes = 16, .registerBytes = 512};
  return planRows(function, analysis::findOwnElements(function), kTypical).bandRows;
}

}  // namespace brcc::passes
