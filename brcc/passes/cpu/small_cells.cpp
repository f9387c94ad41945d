#include "passes/cpu/small_cells.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "analysis/dependence.h"
#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;
using analysis::AxisFunction;
using analysis::Dependence;
using brook::abi::kMaxLanes;
using brook::abi::kMaxRank;

/// A larger plane has rows enough to be walked by itself. This also keeps a period so short that
/// quotients by multiplication are exact in it.
constexpr unsigned kLargestPlane = 128;
/// The steps of a period pass over a piece in turn, so it has to stay in the cache.
constexpr unsigned kLongestPiece = 4096;
/// The lanes' offsets have 32 bits.
constexpr uint64_t kMostGatheredElements = uint64_t{1} << 30;

/// Whether a coordinate is x, but for its conversions and its clamp at 0.
bool isBareX(const Value* at) {
  while (at) {
    if (const Instruction* position = at->resultOf(Op::Position)) return position->axis() == 0;
    const Instruction* step = at->resultOf(Op::Convert);
    const Instruction* clamp = at->resultOf(Op::Max);
    if (clamp && clamp->operands[1]->isConstant(0)) step = clamp;
    at = step ? step->operands[0] : nullptr;
  }
  return false;
}

/// The instances of one step, in one of the periods.
class Step : public Rewriter {
public:
  struct Place {
    /// Of the first cell of the piece.
    Values start;
    /// Of the instances in the first period.
    Values first;
    /// How far this period lies from that one, on each axis.
    Values moved;
    /// From the start of the first cell, as a u64.
    const Value* element;
  };

  Step(Builder& builder, const analysis::OwnElements& own, const CellGathers& gathers, Place place)
      : Rewriter(builder), own_(own), gathers_(gathers), place_(std::move(place)) {}

  /// Makes what is the same in every period, such as a table's entry for x. The builder then finds
  /// it again in each of them.
  void runInvariants(const Block& body) {
    llvm::DenseSet<const Instruction*> made{nullptr};
    const auto isMade = [&](const Value* operand) { return made.contains(operand->definer); };
    for (const Instruction* each : body.body) {
      const bool isSteady = each->op == Op::Position ? each->axis() == 0
                                                     : isPure(each->op) || gathers_.contains(each);
      if (!isSteady || !llvm::all_of(each->operands, isMade)) continue;
      visit(*each);
      made.insert(each);
    }
  }

private:
  void rewrite(const Instruction& each) override {
    if (each.op == Op::Position)
      return bind(each.results, b.add(place_.first[each.axis()], place_.moved[each.axis()]));
    if (each.has(Hint::Shortcut)) return bind(each.results, inlineBlock(each.blocks[1]));
    if (const auto* own = own_.find(&each); own != own_.end())
      return bind(each.results, moveOwnElement(each, own->second));
    if (const auto* gather = gathers_.find(&each); gather != gathers_.end())
      return bind(each.results, load(each, gather->second));
    copy(each);
  }

  Values moveOwnElement(const Instruction& access, analysis::Coordinates cell) {
    cell.at[0] = nullptr;
    for (unsigned axis = 1; axis < kMaxRank; ++axis) {
      const Instruction* resize = cell.at[axis]->resultOf(Op::Resize);
      const Value* at = place_.start[axis];
      cell.at[axis] = resize ? b.pure(Op::Resize, Scalar::U32,
                                      {at, map(resize->operands[1]), map(resize->operands[2])})
                             : at;
    }
    Values operands = mapAll(access.operands);
    operands[0] = b.add(cell.index(b), place_.element);
    if (access.op == Op::Load) return b.load(access.memory, access.fields, operands[0]);
    return b.access(Op::Store, access.memory, access.fields, operands, 0, Hint::Gapped);
  }

  Values load(const Instruction& access, const CellGather& gather) {
    const Value* base = gather.offset;
    const Value* offsets = b.constant(Scalar::U32, 0);
    for (unsigned axis = kMaxRank; axis-- > 0;) {
      if (!gather.at[axis]) continue;
      const Value* pitch = axis == 0 ? b.constant(Scalar::U64, 1) : gather.pitch[axis];
      const auto moveBase = [&](const Value* by) {
        base = b.add(base, b.mul(b.convert(by, Scalar::U64), pitch));
      };
      const auto moveLanes = [&](const Value* by) {
        offsets = b.add(offsets, b.mul(by, b.convert(pitch, Scalar::U32)));
      };
      if (const auto& rule = gather.rule[axis]) {
        moveLanes(rule->second.evaluate(b, place_.first[rule->first]));
        moveBase(place_.moved[rule->first]);
      } else {
        gather.followsX[axis] ? moveLanes(map(gather.at[axis])) : moveBase(map(gather.at[axis]));
      }
    }
    return b.access(Op::Load, access.memory, access.fields,
                    b.add(base, b.convert(offsets, Scalar::U64)), 1, Hint::Near);
  }

  const analysis::OwnElements& own_;
  const CellGathers& gathers_;
  Place place_;
};

}  // namespace

CellGathers findCellGathers(const Function& function, const analysis::OwnElements& own) {
  const auto isPosition = [](const Instruction& each, auto... axes) {
    return each.op == Op::Position && ((each.axis() == axes) || ...);
  };
  const Dependence byX(function.body,
                       [&](const Instruction& each) { return isPosition(each, 0U); });
  const Dependence byOthers(function.body, [&](const Instruction& each) {
    return isPosition(each, 1U, 2U) || analysis::isPerInstance(each);
  });
  CellGathers gathers;
  Builder b(*function.context);
  const auto findRule = [&](const Value* at) -> decltype(CellGather::rule)::value_type {
    for (const unsigned axis : {1, 2}) {
      const std::optional<AxisFunction> found = AxisFunction::match(at, axis);
      const auto fact = found ? found->affine(b) : std::nullopt;
      if (fact && !fact->isGuess) return std::pair(axis, *found);
    }
    return std::nullopt;
  };
  // The facts are built only to be looked at, in a block that is dropped.
  b.block([&] {
    walk(function.body, [&](const Instruction& load) {
      if (load.op != Op::Load || !load.memory->isReadOnly || own.contains(&load)) return;
      const auto place = analysis::coordinatesOf(load, *function.context);
      const Value* index = load.operands[0];
      if (!place || (!byX.holdsFor(index) && !byOthers.holdsFor(index))) return;
      CellGather gather{*place, {}, {}};
      for (auto [at, rule, followsX] : llvm::zip(gather.at, gather.rule, gather.followsX)) {
        followsX = at && byX.holdsFor(at);
        if (!at || !byOthers.holdsFor(at)) continue;
        rule = findRule(at);
        if (!rule) return;
      }
      gathers.insert({&load, std::move(gather)});
    });
    return Values();
  });
  return gathers;
}

bool CellGather::follows(unsigned axis) const {
  return llvm::any_of(rule, [&](const auto& each) { return each && each->first == axis; });
}

bool suggestShortRows(const CellGathers& gathers, Context& context) {
  llvm::DenseMap<const Memory*, unsigned> loads;
  for (const Instruction* load : llvm::make_first_range(gathers)) ++loads[load->memory];
  return llvm::any_of(gathers, [&](const auto& entry) {
    const auto& [load, gather] = entry;
    const Value* column = analysis::withoutClamp(gather.at[0], gather.extent(context, 0));
    const bool picksColumn = column && column->isConstant() && column->payload < kMaxLanes &&
                             (gather.follows(1) || gather.follows(2));
    // If the output had only that axis too, this would be an input.
    const bool isTableOfColumns = isBareX(column) && loads[load->memory] == 1 &&
                                  llvm::count(gather.at, nullptr) == kMaxRank - 1;
    return picksColumn || isTableOfColumns || gather.followsX[2];
  });
}

CellWalker::CellWalker(Builder& builder, const Function& function, const analysis::OwnElements& own,
                       const CellPlan& plan, unsigned lanes)
    : b(builder),
      function_(function),
      own_(own),
      gathers_(plan.gathers),
      launch_(builder.context()),
      lanes_(lanes) {
  const Value* width = launch_.size(0);
  const Value* plane = b.mul(width, b.min(launch_.size(1), kLargestPlane));
  const Choice rows = consider(1, width);
  const Choice planes = consider(2, plane);
  hasPlanes_ = b.bitAnd(b.lt(plane, kLargestPlane), planes.holds);
  applies_ = b.bitAnd(b.le(width, plan.widestRow), rows.holds);
  cell_ = byCell(width, plane);
  first_ = byCell(rows.first, planes.first);
  last_ = byCell(rows.last, planes.last);
  // The lanes are a power of two, so they and the cell share at most its lowest bit.
  const Value* shared = b.min(b.bitAnd(cell_, b.sub(0, cell_)), lanes);
  period_ = b.mul(b.div(cell_, shared), lanes);
}

CellWalker::Choice CellWalker::consider(unsigned axis, const Value* cell) {
  Context& context = b.context();
  Choice choice{b.bitAnd(b.eq(launch_.origin(axis - 1), 0), b.lt(1, launch_.size(axis))),
                b.constant(Scalar::I64, 0), b.constant(Scalar::I64, UINT32_MAX)};
  const auto require = [&](const Value* test) { choice.holds = b.bitAnd(choice.holds, test); };
  for (const analysis::OwnElement& element : llvm::make_second_range(own_)) {
    require(b.eq(element.pitch[axis], b.convert(cell, Scalar::U64)));
    for (unsigned each = 0; element.width && each <= axis; ++each)
      require(b.eq(element.extent(context, each), launch_.extent(each)));
  }
  for (const CellGather& gather : llvm::make_second_range(gathers_)) {
    for (unsigned own = 0; own < kMaxRank; ++own) {
      if (!gather.at[own]) continue;
      const Value* extent = b.convert(gather.extent(context, own), Scalar::U64);
      require(b.le(own == 0 ? extent : b.mul(extent, gather.pitch[own]), kMostGatheredElements));
      const auto& rule = gather.rule[own];
      if (!rule || rule->first != axis) continue;
      const analysis::Affine fact = *rule->second.affine(b);
      require(fact.holds);
      choice.first = b.max(choice.first, fact.first);
      choice.last = b.min(choice.last, fact.last);
    }
  }
  return choice;
}

const Value* CellWalker::byCell(Operand ofRows, Operand ofPlanes) {
  return b.select(hasPlanes_, ofPlanes, ofRows);
}

const Value* CellWalker::placeInCell(const Values& at) {
  return b.add(at[0], byCell(0, b.mul(at[1], launch_.size(0))));
}

const Value* CellWalker::measure(const Values& at, const Value* left) {
  const auto wide = [&](const Value* value) { return b.convert(value, Scalar::I64); };
  const Value* origin = wide(byCell(launch_.origin(1), launch_.origin(2)));
  const Value* position = b.add(origin, wide(byCell(at[1], at[2])));
  const Value* end =
      b.min(b.add(origin, wide(byCell(launch_.size(1), launch_.size(2)))), b.add(last_, 1));
  const Value* cells = b.select(b.le(first_, position), b.max(b.sub(end, position), 0), 0);
  const Value* room = b.max(b.sub(b.mul(cells, wide(cell_)), wide(placeInCell(at))), 0);
  const Value* length = b.convert(b.min(room, wide(b.min(left, kLongestPiece))), Scalar::U32);
  const Value* unit = b.select(b.le(period_, length), period_, lanes_);
  return b.mul(b.div(length, unit), unit);
}

void CellWalker::run(const Values& at, const Value* length) {
  const Value* zero = b.constant(Scalar::U32, 0);
  const Value* width = launch_.size(0);
  const auto reciprocalOf = [&](const Value* divisor) {
    return b.add(b.div(1U << kWrapShift, divisor), 1);
  };
  const Value* perRow = reciprocalOf(width);
  const Value* perPlane = byCell(0, reciprocalOf(cell_));
  const Value* cellsInPeriod = b.div(period_, cell_);
  // The mask only tells the widener that all steps are full.
  const Value* swept = b.bitAnd(b.min(length, period_), -int64_t{lanes_});
  const Value* periods = b.div(length, swept);
  const Values start{zero, byCell(b.add(launch_.origin(1), at[1]), 0),
                     b.add(launch_.origin(2), at[2]), b.add(launch_.origin(3), at[3])};

  b.sweep(placeInCell(at), swept, [&](const Value* p) {
    const Value* rows = b.shr(b.mul(p, perRow), kWrapShift);
    const Value* planes = b.shr(b.mul(p, perPlane), kWrapShift);
    const Values first{b.sub(p, b.mul(rows, width)),
                       b.add(start[1], b.sub(rows, b.mul(planes, launch_.size(1)))),
                       b.add(start[2], planes), start[3]};
    Step(b, own_, gathers_, {start, first, Values(kMaxRank, zero), nullptr})
        .runInvariants(function_.body);
    b.repeat(zero, periods, [&](const Value* period) {
      const Value* cells = b.mul(period, cellsInPeriod);
      const Value* element =
          b.add(b.convert(b.mul(period, period_), Scalar::U64), b.convert(p, Scalar::U64));
      const Values moved{zero, byCell(cells, 0), byCell(0, cells), zero};
      Step(b, own_, gathers_, {start, first, moved, element}).inlineBlock(function_.body);
    });
  });
}

}  // namespace brcc::passes
