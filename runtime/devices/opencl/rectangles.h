// Regions with gaps, as OpenCL's rectangle transfers take them.
#ifndef BROOK_DEVICES_OPENCL_RECTANGLES_H
#define BROOK_DEVICES_OPENCL_RECTANGLES_H

#include "device/device.h"
#include "devices/opencl/api.h"
#include "devices/opencl/grid.h"

namespace brook::detail {

inline cl_mem bufferOf(Memory memory) { return static_cast<cl_mem>(memory); }

/// The part of a region at one position on w.
struct Box {
  Box(const abi::View& view, size_t elementSize, size_t w)
      : size{view.extent[0] * elementSize, view.extent[1], view.extent[2]},
        rowPitch(view.pitch[0] * elementSize),
        slicePitch(view.pitch[1] * elementSize) {
    const auto corner = cornerOf(view);
    origin = {corner[0] * elementSize, corner[1],
              corner[2] + (corner[3] + w) * (view.pitch[2] / view.pitch[1])};
  }

  Size3 origin = {};
  Size3 size;
  size_t rowPitch;
  size_t slicePitch;
};

/// `transfer` reads or writes a rectangle, and waits.
cl_int transferRows(auto transfer, cl_command_queue queue, const Region& region,
                    const HostRegion& rows) {
  // One rectangle takes several slices only if they are a whole number of rows apart.
  const bool takesSlices = rows.pitch[1] % rows.pitch[0] == 0;
  const size_t depth = takesSlices ? rows.extents[2] : 1;
  for (size_t w = 0; w < rows.extents[3]; ++w) {
    Box box(region.view, region.elementSize, w);
    box.size[2] = depth;
    for (size_t z = 0; z < rows.extents[2]; z += depth, box.origin[2] += depth) {
      const cl_int status =
          transfer(queue, bufferOf(region.memory), CL_TRUE, box.origin.data(), Size3().data(),
                   box.size.data(), box.rowPitch, box.slicePitch, rows.pitch[0],
                   depth > 1 ? rows.pitch[1] : 0,
                   rows.first + z * rows.pitch[1] + w * rows.pitch[2], 0, nullptr, nullptr);
      if (status != CL_SUCCESS) return status;
    }
  }
  return CL_SUCCESS;
}

}  // namespace brook::detail

#endif
