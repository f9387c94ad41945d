// The CPU forms: a call runs the units [begin, end). See Note [Forms] in brook/abi.h.
//
// It takes them piece by piece. A piece is a part of one row, or whole rows of one plane, so all
// that depends on z, w and the range of x is found once for it.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "ir/launch.h"
#include "ir/rewriter.h"
#include "passes/cpu/jam_rows.h"
#include "passes/cpu/row_plan.h"
#include "passes/cpu/split_barriers.h"
#include "passes/cpu/wrap_rows.h"
#include "passes/cpu/wrap_taps.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kRank = brook::abi::kMaxRank;

class CpuScheduler : public Rewriter {
public:
  CpuScheduler(Builder& builder, const Function& function, const Target& target)
      : Rewriter(builder),
        function_(function),
        launch_(builder.context()),
        lanes_(target.lanes),
        own_(analysis::findOwnElements(function)),
        plan_(planRows(function, own_, target)) {}

  void schedule() {
    const Value* begin = b.pure(Op::Begin, Scalar::U64, {});
    const Value* units = b.constant(Scalar::U64, 1);
    for (unsigned axis = 0; axis < kRank; ++axis) {
      const bool isDivided = function_.isGrouped() && axis < function_.group.size();
      counts_.push_back(b.div(launch_.size(axis), isDivided ? function_.group[axis] : 1));
      units = b.mul(units, wide(counts_.back()));
    }
    const Value* end = b.min(b.pure(Op::End, Scalar::U64, {}), units);
    const auto task = [&] { return b.div(begin, launch_.grain()); };

    for (const Instruction* instruction : function_.body.body) {
      if (instruction->op == Op::Tally || instruction->op == Op::Reserve)
        openCursor(*instruction, task());
    }
    walkPieces(begin, end);
    for (const Instruction* instruction : function_.body.body) {
      if (instruction->op != Op::Tally) continue;
      b.store(instruction->memory, instruction->fields, task(),
              wide(b.load(cursors_[instruction].pushes, zero())));
    }
  }

private:
  /// A task's pushes so far, and where the first of them goes.
  struct Cursor {
    const Memory* pushes;
    const Value* first;
  };

  /// `rows` times `length` units, which start at the coordinates `at`.
  struct Piece {
    Values at;
    const Value* length;
    const Value* rows;
  };

  /// A sweep that may wrap: its first row, its last position, and the position of the instance.
  /// There is no last position if the sweep is at least as long as its lanes.
  struct WrappedSweep {
    const Value* y;
    const Value* last;
    const Value* p;
  };

  const Value* narrow(const Value* value) { return b.convert(value, Scalar::U32); }
  const Value* wide(const Value* value) { return b.convert(value, Scalar::U64); }
  const Value* zero() { return b.constant(Scalar::U64, 0); }

  void openCursor(const Instruction& use, const Value* task) {
    Cursor& cursor = cursors_[&use];
    cursor.pushes = b.context().array(Memory::Kind::Shared, "pushes", Scalar::U32, 1);
    cursor.first = b.load(use.memory, use.fields, task)[0];
    b.store(cursor.pushes, zero(), b.constant(Scalar::U32, 0));
  }

  Values coordinatesOf(const Value* unit) {
    // Most calls start at the beginning, and the smallest of them would notice three divisions.
    return b.branch(
        b.eq(unit, 0), [&] { return Values(kRank, b.constant(Scalar::U32, 0)); },
        [&] {
          Values at;
          for (const Value* count : counts_) {
            const Value* rest = b.div(unit, wide(count));
            at.push_back(
                narrow(at.size() + 1 < kRank ? b.sub(unit, b.mul(rest, wide(count))) : unit));
            unit = rest;
          }
          return at;
        });
  }

  bool wrapsApart() const { return plan_.wrapping == RowPlan::Wrapping::Apart; }

  /// Whether the launch wraps its rows, as far as it can.
  const Value* prepareWrapping() {
    if (plan_.wrapping == RowPlan::Wrapping::Never) return b.boolean(false);
    rows_.emplace(b, own_, plan_, lanes_);
    taps_.emplace(b, plan_.taps);
    return wrapsApart() ? b.bitAnd(rows_->wraps(), taps_->holds) : rows_->wraps();
  }

  void walkPieces(const Value* begin, const Value* end) {
    const Value* mayWrap = prepareWrapping();
    std::optional<CellWalker> cells;
    if (plan_.cells) cells.emplace(b, function_, own_, *plan_.cells, lanes_);
    b.loop(stateAt(begin), [&](Values at) {
      const Value* unit = at.pop_back_val();
      b.breakIf(b.le(end, unit), {});
      const Value* left = b.sub(end, unit);
      if (!cells) return takePiece(at, unit, left, mayWrap, mayWrap);
      const Value* length = b.branch(
          cells->applies(), [&] { return Values{cells->measure(at, left)}; },
          [&] { return Values{b.constant(Scalar::U32, 0)}; })[0];
      return b.branch(
          b.eq(length, 0),
          [&] { return takePiece(at, unit, left, mayWrap, b.bitOr(mayWrap, cells->applies())); },
          [&] { return cells->run(at, length), stateAt(b.add(unit, wide(length))); }, Hint::Likely);
    });
  }

  /// The coordinates of a unit, and then the unit itself.
  Values stateAt(const Value* unit) {
    Values state = coordinatesOf(unit);
    state.push_back(unit);
    return state;
  }

  /// Runs the piece at `at`, and gives the state after it.
  Values takePiece(Values at, const Value* unit, const Value* left, const Value* mayWrap,
                   const Value* isOneRow) {
    const Value* wrapped = b.branch(
        mayWrap, [&] { return Values{measureWrapped(at, left)}; },
        [&] { return Values{b.constant(Scalar::U32, 0)}; })[0];
    const Value* wraps = wrapsApart() ? b.ne(wrapped, 0) : mayWrap;
    const Values size = b.branch(
        wraps, [&] { return Values{wrapped, b.constant(Scalar::U32, 1)}; },
        [&] { return measureRectangle(at, left, isOneRow); });
    const Piece piece{at, size[0], size[1]};
    runPiece(piece, wraps);

    const Value* stop = b.add(at[0], piece.length);
    const Value* rows = rows_ ? b.select(wraps, rows_->rowsBefore(stop), piece.rows) : piece.rows;
    at[0] = b.select(wraps, b.sub(stop, b.mul(rows, counts_[0])), 0);
    for (unsigned axis = 1; axis < kRank; ++axis) {
      const Value* next = b.add(at[axis], rows);
      const Value* carries = b.eq(next, counts_[axis]);
      at[axis] = b.select(carries, 0, next);
      rows = b.convert(carries, Scalar::U32);
    }
    at.push_back(b.add(unit, b.mul(wide(piece.length), wide(piece.rows))));
    return at;
  }

  /// The length and the rows of the largest rectangle at `at` that has at most `left` units.
  Values measureRectangle(const Values& at, const Value* left, const Value* isOneRow) {
    const Value* length = narrow(b.min(wide(b.sub(counts_[0], at[0])), left));
    const Value* most = b.sub(counts_[1], at[1]);
    if (plan_.bandRows != 0) most = b.min(most, plan_.bandRows);
    most = b.select(b.bitOr(b.ne(length, counts_[0]), isOneRow), 1, most);
    const Value* rows = b.branch(
        b.le(b.mul(wide(most), wide(length)), left), [&] { return Values{most}; },
        [&] { return Values{narrow(b.div(left, wide(length)))}; })[0];
    return {length, rows};
  }

  /// The length of a sweep from `at` that wraps. It is 0 where a body that stands apart cannot run.
  const Value* measureWrapped(const Values& at, const Value* left) {
    const auto asSigned = [&](const Value* value) { return b.convert(value, Scalar::I64); };
    const Value* y = asSigned(b.add(launch_.origin(1), at[1]));
    const Value* rows = b.add(b.sub(taps_->lastRow, y), 1);
    const Value* inRows = b.max(b.sub(b.mul(rows, asSigned(counts_[0])), asSigned(at[0])), 0);
    const Value* length = narrow(b.min(b.min(left, wide(inRows)), wide(rows_->longestSweep())));
    const Value* fillsLanes = b.le(wrapsApart() ? lanes_ : 0, length);
    return b.select(b.bitAnd(b.le(taps_->firstRow, y), fillsLanes), length, 0);
  }

  void runPiece(Piece piece, const Value* wraps) {
    if (function_.isGrouped()) return runGroups(piece);
    for (unsigned axis = 0; axis < kRank; ++axis)
      piece.at[axis] = b.add(launch_.origin(axis), piece.at[axis]);
    if (plan_.wrapping == RowPlan::Wrapping::InPlace) {
      return runRows(piece, [&](const Values& at) { runWrapped(at, piece.length, true); });
    }
    b.branch(
        b.bitNot(wraps), [&] { return runStrips(piece), Values(); },
        [&] { return runWrapped(piece.at, piece.length, false), Values(); }, Hint::Likely);
  }

  void runStrips(Piece piece) {
    Values& at = piece.at;
    const auto runStrip = [&] {
      const Value* lastRow = b.sub(b.add(at[1], piece.rows), 1);
      runRows(piece, [&](const Values& start) {
        b.sweep(start[0], piece.length, [&](const Value* x) {
          position_ = start;
          position_[0] = x;
          if (plan_.jammedRows > 1) return jamRows(b, function_.body, position_, plan_, lastRow);
          inlineBlock(function_.body);
        });
      });
    };
    if (plan_.stripWidth == 0) return runStrip();

    const Value* stop = b.add(at[0], piece.length);
    b.loop(at[0], [&](Values x) {
      b.breakIf(b.eq(x[0], stop), {});
      // The last strip takes what would not fill the lanes by itself.
      const Value* rest = b.sub(stop, x[0]);
      piece.length = b.select(b.lt(rest, plan_.stripWidth + lanes_), rest, plan_.stripWidth);
      at[0] = x[0];
      runStrip();
      return Values{b.add(x[0], piece.length)};
    });
  }

  void runGroups(const Piece& piece) {
    const Values& at = piece.at;
    b.repeat(at[1], b.add(at[1], piece.rows), [&](const Value* y) {
      b.repeat(at[0], b.add(at[0], piece.length),
               [&](const Value* x) { runGroup(b, function_, {x, y, at[2], at[3]}); });
    });
  }

  /// Calls `run` with the start of each row, or of each group of jammed rows.
  void runRows(const Piece& piece, llvm::function_ref<void(const Values&)> run) {
    const Value* turns = b.add(b.div(b.sub(piece.rows, 1), plan_.jammedRows), 1);
    b.repeat(b.constant(Scalar::U32, 0), turns, [&](const Value* turn) {
      Values at = piece.at;
      at[1] = b.add(at[1], b.mul(turn, plan_.jammedRows));
      run(at);
    });
  }

  void runWrapped(const Values& at, const Value* length, bool mayBeShort) {
    const Value* last = mayBeShort ? b.sub(b.add(at[0], length), 1) : nullptr;
    b.sweep(at[0], length, [&](const Value* p) {
      const llvm::SaveAndRestore enter(wrapped_, {at[1], last, p});
      const Value* y = b.add(at[1], rows_->rowsBefore(last ? b.min(p, last) : p));
      position_ = {rows_->column(p), y, at[2], at[3]};
      inlineBlock(function_.body);
    });
  }

  analysis::Coordinates mapPlane(analysis::Coordinates place) {
    for (const Value*& at : llvm::drop_begin(place.at, 2)) at = at ? map(at) : nullptr;
    return place;
  }

  Values moveOwnElement(const Instruction& access, analysis::Coordinates place) {
    std::tie(place.at[0], place.at[1]) =
        rows_->locate(access, wrapped_.p, wrapped_.last, wrapped_.y);
    Values operands = mapAll(access.operands);
    operands[0] = place.index(b);
    return b.access(access.op, access.memory, access.fields, operands,
                    access.op == Op::Load ? 1 : 0);
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Position)
      return bind(instruction.results, position_[instruction.axis()]);
    if (wrapped_.p && wrapsApart() && instruction.has(Hint::Shortcut))
      return bind(instruction.results, inlineBlock(instruction.blocks[1]));
    if (wrapped_.p && own_.contains(&instruction))
      return bind(instruction.results, moveOwnElement(instruction, mapPlane(own_[&instruction])));
    if (const auto* tap = plan_.taps.find(&instruction); wrapped_.p && tap != plan_.taps.end()) {
      return bind(instruction.results, taps_->load(instruction, mapPlane(tap->second), wrapped_.p,
                                                   position_[0], wrapped_.y));
    }
    if (!cursors_.contains(&instruction)) return copy(instruction);
    // Instances of a sweep reach an atomic in order, so the pushes come out in order.
    const Cursor cursor = cursors_[&instruction];
    const Value* before = b.access(Op::Atomic, cursor.pushes, 0U,
                                   {zero(), map(instruction.operands[0])}, 1, AtomicKind::Add)[0];
    if (instruction.op == Op::Reserve) bind(instruction.results, b.add(cursor.first, wide(before)));
  }

  const Function& function_;
  LaunchValues launch_;
  unsigned lanes_;
  analysis::OwnElements own_;
  RowPlan plan_;
  /// The number of units along each axis.
  Values counts_;
  Values position_;
  std::optional<RowWrapper> rows_;
  std::optional<TapWrapper> taps_;
  WrappedSweep wrapped_{};
  llvm::DenseMap<const Instruction*, Cursor> cursors_;
};

}  // namespace

void scheduleForCpu(Function& function, const Target& target) {
  Builder builder(*function.context);
  function.body =
      builder.block([&] { return CpuScheduler(builder, function, target).schedule(), Values(); });
}

}  // namespace brcc::passes
