// Times peer.ispc on all cores.
#include <algorithm>
#include <utility>

#include "parallel.h"
#include "peer.h"
#include "timing.h"

int main() {
  using namespace ispc;
  float *x = random_floats(1), *y = random_floats(2), *z = random_floats(3), *r = random_floats(4);
  double best = 0;
  float sum = 0;

  BEST_OF(best, PARALLEL(COUNT, 1 << 18, saxpy(2, x, y, r, b, e)));
  report("saxpy", best, r, COUNT);
  BEST_OF(best, PARALLEL(FRACTAL_SIDE, 4, mandelbrot(r, FRACTAL_SIDE, FRACTAL_LIMIT, b, e)));
  report("mandelbrot", best, r, FRACTAL_SIDE * FRACTAL_SIDE);
  BEST_OF(best, PARALLEL(COUNT, 1 << 16, blackScholes(x, y, z, r, b, e)));
  report("black_scholes", best, r, COUNT);
  BEST_OF(best, PARALLEL(BODIES, 256, nbody(x, r, BODIES, b, e)));
  report("nbody", best, r, 4 * BODIES);
  BEST_OF(best, PARALLEL(SIDE, 64, jacobi(x, r, SIDE, b, e)));
  report("jacobi", best, r, COUNT);
  BEST_OF(best, sum = inChunks(COUNT, 1 << 18, [&](int b, int e) { return total(x, b, e); }));
  report("sum", best, &sum, 1);
  BEST_OF(best, sum = inChunks(COUNT, 1 << 18,
                               [&](int b, int e) { return squaredDistance(x, y, b, e); }));
  report("distance", best, &sum, 1);
  report("distance_kept", best, &sum, 1);

  auto smallCalls = [&] {
    std::copy_n(y, SMALL_COUNT, z);
    for (int i = 0; i < SMALL_CALLS; i++) {
      saxpy(2, x, z, r, 0, SMALL_COUNT);
      std::swap(z, r);
    }
  };
  BEST_OF(best, smallCalls());
  report("small_calls", best, z, SMALL_COUNT);
}
