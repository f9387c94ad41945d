/* Sizes and inputs that both implementations of the applications share. */
#pragma once

#include "timing.h"

#define FFT_ROWS 1024
#define FFT_LENGTH 1024
#define IMAGE_SIDE 2048
#define SPHERES 32
#define BLUR_RADIUS 7
#define SPARSE_ROWS (1 << 20)
#define SPARSE_WIDTH 8
#define HASHES (1 << 20)

/* Between 1 and 2 * SPARSE_WIDTH - 1 entries in each row, within 2,048 columns of the diagonal. */
static void sparse_pattern(int* starts, int* columns) {
  unsigned seed = 5;
  int row, k, next = 0;
  for (row = 0; row < SPARSE_ROWS; row++) {
    starts[row] = next;
    seed = seed * 1664525u + 1013904223u;
    for (k = (int)(seed >> 8) % (2 * SPARSE_WIDTH - 1); k >= 0; k--) {
      seed = seed * 1664525u + 1013904223u;
      columns[next++] = (row + (int)(seed >> 20) - 2048) & (SPARSE_ROWS - 1);
    }
  }
  starts[SPARSE_ROWS] = next;
}

/* Entry span + k is exp(-i pi k / span), as two floats. */
static float* fft_twiddles(void) {
  static float twiddles[2 * FFT_LENGTH];
  int span, k;
  for (span = 1; span < FFT_LENGTH; span *= 2) {
    for (k = 0; k < span; k++) {
      twiddles[2 * (span + k)] = (float)cos(M_PI * k / span);
      twiddles[2 * (span + k) + 1] = (float)-sin(M_PI * k / span);
    }
  }
  return twiddles;
}
