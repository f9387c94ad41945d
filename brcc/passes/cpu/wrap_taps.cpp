#include "passes/cpu/wrap_taps.h"

#include "ir/launch.h"

namespace brcc::passes {

using namespace ir;

TapWrapper::TapWrapper(Builder& builder, const analysis::Taps& taps) : b(builder) {
  LaunchValues launch(b.context());
  holds = b.boolean(true);
  firstRow = b.convert(launch.origin(1), Scalar::I64);
  lastRow = b.add(firstRow, b.sub(b.convert(launch.size(1), Scalar::I64), 1));
  for (const auto& [access, tap] : taps) distances_[access] = measure(tap);
  holds = b.bitAnd(holds, b.le(firstRow, lastRow));
}

TapWrapper::Distances TapWrapper::measure(const analysis::Tap& tap) {
  const auto require = [&](const Value* condition) { holds = b.bitAnd(holds, condition); };
  const auto wide = [&](const Value* value) { return b.convert(value, Scalar::I64); };
  const Value* width = LaunchValues(b.context()).size(0);
  const analysis::Affine x = *tap.x.affine(b);
  const analysis::Affine y = *tap.y.affine(b);
  const int64_t borders = std::abs(tap.reach);
  require(b.bitAnd(x.holds, y.holds));
  require(b.bitAnd(b.eq(tap.extent(b.context(), 0), width), b.eq(wide(tap.pitch[1]), wide(width))));
  require(b.lt(borders, width));
  require(b.le(x.first, tap.reach < 0 ? borders : 0));
  require(b.le(b.sub(wide(width), tap.reach > 0 ? borders + 1 : 1), x.last));
  // The lanes that do not select a load have read in the row above or below, so that has to exist.
  const int64_t margin = borders != 0;
  firstRow = b.max(firstRow, b.add(y.first, margin));
  lastRow = b.min(lastRow, b.sub(y.last, margin));

  Distances distances{b.convert(y.offset, Scalar::U32), x.offset, {}};
  for (int64_t i = 0; i < borders; ++i) {
    const Value* column = tap.reach < 0 ? b.constant(Scalar::U32, i) : b.sub(width, i + 1);
    distances.borders.push_back({column, b.sub(wide(tap.x.evaluate(b, column)), wide(column))});
  }
  return distances;
}

Values TapWrapper::load(const Instruction& access, analysis::Coordinates place, const Value* p,
                        const Value* x, const Value* y) {
  const Distances& distances = distances_[&access];
  place.at[0] = nullptr;
  place.at[1] = b.add(y, distances.rows);
  const Value* row = place.index(b);
  const auto loadAt = [&](const Value* distance) {
    const Value* first = b.add(row, b.convert(distance, Scalar::U64));
    return b.load(access.memory, access.fields, b.add(first, b.convert(p, Scalar::U64)));
  };
  Values values = loadAt(distances.columns);
  for (const Border& border : distances.borders) {
    for (auto [value, other] : llvm::zip(values, loadAt(border.distance)))
      value = b.select(b.eq(x, border.column), other, value);
  }
  return values;
}

}  // namespace brcc::passes
