// The same pipelines in Halide. Each is timed with several good schedules, and keeps its best:
// strips or tiles in parallel, vectors along x, and every stage in a sliding window.
#include <Halide.h>

#include <vector>

#include "timing.h"

namespace {

using namespace Halide;

Func blurs(const Buffer<float>& image, int count, int tileWidth, int tileHeight) {
  const Var x, y, column, strip, tile;
  const auto clamped = [](const Func& stage) {
    return BoundaryConditions::repeat_edge(stage, {{0, SIDE}, {0, SIDE}});
  };
  std::vector<Func> stages;
  Func last = lambda(x, y, image(x, y));
  for (int i = 0; i < count; i++) {
    Func across, down;
    const Func source = clamped(last);
    across(x, y) = (source(x - 1, y) + source(x, y) + source(x + 1, y)) * (1.0F / 3);
    down(x, y) = (across(x, y - 1) + across(x, y) + across(x, y + 1)) * (1.0F / 3);
    stages.insert(stages.end(), {across, last = down});
  }
  stages.pop_back();
  last.bound(x, 0, SIDE).bound(y, 0, SIDE);
  last.tile(x, y, column, strip, x, y, tileWidth, tileHeight);
  last.fuse(column, strip, tile).parallel(tile).vectorize(x, 16);
  for (Func& stage : stages) stage.store_at(last, tile).compute_at(last, y).vectorize(x, 16);
  return last;
}

void time(const char* name, int count, float* input, float* output) {
  const Buffer<float> image(input, SIDE, SIDE);
  Buffer<float> result(output, SIDE, SIDE);
  double least = HUGE_VAL;
  for (const auto [width, height] : {std::pair(SIDE, 32), {SIDE, 256}, {SIDE / 4, 128}}) {
    Func pipeline = blurs(image, count, width, height);
    pipeline.compile_jit();
    double best = 0;
    BEST_OF(best, pipeline.realize(result));
    least = std::min(least, best);
  }
  report(name, least, output, COUNT);
}

}  // namespace

int main() {
  float *input = random_floats(1), *output = random_floats(2);
  time("box_blur", 1, input, output);
  time("three_box_blurs", 3, input, output);
}
