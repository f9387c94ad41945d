// Times peer.ispc on all cores.
#include <vector>

#include "parallel.h"
#include "peer.h"
#include "sizes.h"

int main() {
  using namespace ispc;
  float *input = random_floats(1), *between = random_floats(2), *r = random_floats(3);
  float* twiddles = fft_twiddles();
  const int pixels = IMAGE_SIDE * IMAGE_SIDE;
  double best = 0;

  BEST_OF(best, PARALLEL(SIDE, 64, sgemv(input, input, input, r, SIDE, b, e)));
  report("sgemv", best, r, SIDE);

  auto fft = [&] {
    for (int span = 1; span < FFT_LENGTH; span *= 4) {
      PARALLEL(FFT_ROWS, 32,
               butterfly(span == 1 ? input : r, twiddles, between, FFT_LENGTH, span, b, e));
      PARALLEL(FFT_ROWS, 32, butterfly(between, twiddles, r, FFT_LENGTH, 2 * span, b, e));
    }
  };
  BEST_OF(best, fft());
  report("fft", best, r, 2 * FFT_ROWS * FFT_LENGTH);

  BEST_OF(best, PARALLEL(IMAGE_SIDE, 32, segment(input, r, IMAGE_SIDE, b, e)));
  report("segmentation", best, r, 2 * pixels);
  BEST_OF(best, PARALLEL(IMAGE_SIDE, 4, trace(input, SPHERES, r, IMAGE_SIDE, b, e)));
  report("ray_tracing", best, r, pixels);
  BEST_OF(best, (PARALLEL(IMAGE_SIDE, 32, blurAcross(input, input, between, IMAGE_SIDE, b, e)),
                 PARALLEL(IMAGE_SIDE, 32, blurDown(between, input, r, IMAGE_SIDE, b, e))));
  report("blur", best, r, pixels);

  std::vector<int> starts(SPARSE_ROWS + 1), columns(COUNT);
  sparse_pattern(starts.data(), columns.data());
  BEST_OF(best, PARALLEL(SPARSE_ROWS, 1 << 14,
                         multiplySparse(starts.data(), columns.data(), input, input, r, b, e)));
  report("sparse", best, r, SPARSE_ROWS);

  BEST_OF(best, PARALLEL(HASHES, 1 << 12, hash(r, b, e)));
  report("sha256", best, r, HASHES);
}
