// How far each step of a chain runs ahead of the last, and where its results wait in cache.
//
// Note [Wavefront]
// A task takes a box of the last step's grid, and each earlier step covers that box and a halo.
// Neighbouring boxes compute their halos twice, so threads never wait for each other. Within a box,
// all steps advance along the slowest axis in turns, each just far enough ahead of its readers. So
// a result lives for a few rows or planes, however long the box is. A box is narrowed across, on
// the next axis, if those rows would not fit in the cache.
//
// Where all grids are alike, the chain may instead be seen as one line of elements. That suits any
// shape, and lets a reduction cut its runs where it likes.
//
// Note [Belts]
// A kernel finds an element by its index, so what it reads must be contiguous, and cannot lie in a
// ring. Results ride on belts instead: each lies right behind the last one that is done with, and
// all move on together. The rows that one gives up in a turn take the next one's new rows while
// they are still in cache. At the end of its memory a belt is copied back to the start.
//
// Note [Heirs]
// Writing over lines that were just read is the cheapest way to memory, so a result takes the place
// of an input that dies. Other boxes still read the rim of each box there. So rims wait in the
// result's own buffer, and follow when all boxes are done.
#ifndef BROOK_DEVICES_CPU_CHAIN_LAYOUT_H
#define BROOK_DEVICES_CPU_CHAIN_LAYOUT_H

#include <optional>
#include <vector>

#include "device/chain.h"
#include "devices/cpu/rows.h"

namespace brook::detail {

struct ChainLayout {
  /// A step along, or across. Boxes are measured in units, of which it has `rate` coordinates each.
  struct Axis {
    int64_t extent = 1;
    int64_t rate = 1;
    /// What it adds to each end of a box. The end is also how far it runs ahead.
    Interval halo = {0, 0};

    Interval share(Interval box) const {
      return Interval{box.begin * rate, box.end * rate} & Interval{0, extent};
    }
    Interval withHalo(Interval box) const {
      return Interval{box.begin * rate + halo.begin, box.end * rate + halo.end} &
             Interval{0, extent};
    }
  };

  struct Step {
    Axis along;
    Axis across;
    /// The elements that have the same two coordinates.
    int64_t inner = 1;
  };

  struct Belt {
    /// A step whose results it carries. Its halo across covers those of the others.
    Step shape;
    int64_t elementSize;
    /// The rows that outlive a turn.
    int64_t kept = 0;
  };

  struct Place {
    unsigned belt;
    /// The rows between the head of the belt and the value's newest.
    int64_t behind;
  };

  /// A value that goes from its belt into the memory of an input. See Note [Heirs].
  struct Heir {
    Chain::Write write;
    unsigned producer;
    /// The step after which, and the rows behind its own front at which, the input is done with.
    unsigned after;
    int64_t lag;
    /// What a box reads of the input beyond itself.
    Interval along;
    Interval across;
  };

  // Each is nothing if the chain cannot be seen that way.
  static std::optional<ChainLayout> asLine(const Chain& chain);
  static std::optional<ChainLayout> asBoxes(const Chain& chain);

  /// The axis that is along. A line has none.
  std::optional<unsigned> axis;
  /// The units that cover every grid. There is one across if boxes cannot be narrowed.
  int64_t length = 1;
  int64_t width = 1;
  std::vector<Step> steps;
  std::vector<Belt> belts;
  std::vector<Heir> heirs;
  /// For each value. One without a place is read and written in memory.
  std::vector<std::optional<Place>> places;
};

}  // namespace brook::detail

#endif
