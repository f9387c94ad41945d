#include "base/layout.h"

#include "base/fail.h"

namespace brook::detail {

abi::View denseView(const Extents& extents) {
  const uint64_t row = extents[0];
  const uint64_t slice = row * extents[1];
  return {0, {row, slice, slice * extents[2]}, {extents[0], extents[1], extents[2], extents[3]}};
}

abi::View partOf(abi::View view, const Extents& origin, const Extents& size) {
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    view.offset += origin[axis] * pitchOf(view, axis);
    view.extent[axis] = size[axis];
  }
  return view;
}

abi::View rowView(uint64_t offset, uint64_t count) {
  abi::View view = denseView({static_cast<uint32_t>(count), 1, 1, 1});
  view.offset = offset;
  return view;
}

bool isDense(const abi::View& view) {
  const uint64_t count = volume(extentsOf(view));
  return count == 0 || spanOf(view) == count;
}

uint64_t spanOf(const abi::View& view) {
  uint64_t last = 0;
  for (unsigned axis = 0; axis < kMaxRank; ++axis)
    last += (view.extent[axis] - 1) * pitchOf(view, axis);
  return last + 1;
}

std::array<uint64_t, kMaxRank> cornerOf(const abi::View& view) {
  std::array<uint64_t, kMaxRank> corner{};
  uint64_t rest = view.offset;
  for (unsigned axis = kMaxRank; axis-- > 0;) {
    corner[axis] = rest / pitchOf(view, axis);
    rest %= pitchOf(view, axis);
  }
  return corner;
}

uint64_t elementsBefore(const abi::View& view, uint64_t end) {
  uint64_t inEachStep = volume(extentsOf(view));
  if (inEachStep == 0 || end <= view.offset) return 0;
  uint64_t rest = end - view.offset;
  uint64_t count = 0;
  for (unsigned axis = kMaxRank; axis-- > 0;) {
    const uint64_t steps = rest / pitchOf(view, axis);
    if (steps >= view.extent[axis]) return count + inEachStep;
    inEachStep /= view.extent[axis];
    count += steps * inEachStep;
    rest %= pitchOf(view, axis);
  }
  return count;
}

bool isBox(const abi::View& view) {
  const auto corner = cornerOf(view);
  for (unsigned axis = 0; axis + 1 < kMaxRank; ++axis) {
    if ((corner[axis] + view.extent[axis]) * pitchOf(view, axis) > view.pitch[axis]) return false;
  }
  return true;
}

bool overlap(const abi::View& a, const abi::View& b) {
  if (volume(extentsOf(a)) == 0 || volume(extentsOf(b)) == 0) return false;
  const auto cornerA = cornerOf(a);
  const auto cornerB = cornerOf(b);
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    if (cornerA[axis] + a.extent[axis] <= cornerB[axis]) return false;
    if (cornerB[axis] + b.extent[axis] <= cornerA[axis]) return false;
  }
  return true;
}

std::string describe(const Extents& extents, unsigned rank) {
  std::string text = "<";
  for (unsigned axis = rank; axis-- > 0;) text += concat(extents[axis], axis ? ", " : "");
  return text + ">";
}

}  // namespace brook::detail
