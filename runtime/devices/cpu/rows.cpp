#include "devices/cpu/rows.h"

#include <cstring>

#include "base/host_memory.h"

namespace brook::detail {

void copyBox(const Rows& to, const Rows& from, Interval rows, Interval columns, bool isStreamed) {
  if (rows.isEmpty() || columns.isEmpty() || to.origin == from.origin) return;
  const int64_t bytes = columns.length() * to.columnBytes;
  const int64_t rowsAtOnce = bytes == to.rowBytes && bytes == from.rowBytes ? rows.length() : 1;
  for (int64_t row = rows.begin; row < rows.end; row += rowsAtOnce) {
    std::byte* target = to.at(row, columns.begin);
    const std::byte* source = from.at(row, columns.begin);
    if (isStreamed) {
      copyPastCache(target, source, bytes * rowsAtOnce);
    } else {
      std::memcpy(target, source, bytes * rowsAtOnce);
    }
  }
}

void copyAround(const Rows& to, const Rows& from, Interval rows, Interval columns,
                Interval holeRows, Interval holeColumns) {
  copyBox(to, from, rows & Interval{rows.begin, holeRows.begin}, columns);
  copyBox(to, from, rows & Interval{holeRows.end, rows.end}, columns);
  copyBox(to, from, rows & holeRows, columns & Interval{columns.begin, holeColumns.begin});
  copyBox(to, from, rows & holeRows, columns & Interval{holeColumns.end, columns.end});
}

}  // namespace brook::detail
