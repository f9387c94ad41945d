// The workloads as the obvious C++, with OpenMP on the outer loop.
#include <algorithm>
#include <cstdint>

#include "sizes.h"

using Byte = unsigned char;

static int within(int index, int extent) { return std::clamp(index, 0, extent - 1); }

static void life(const Byte* __restrict board, Byte* __restrict next) {
#pragma omp parallel for
  for (int y = 0; y < BOARD; y++) {
    const Byte *up = board + within(y - 1, BOARD) * BOARD, *row = board + y * BOARD;
    const Byte* down = board + within(y + 1, BOARD) * BOARD;
    const auto column = [&](int x) { return (up[x] & 1) + (row[x] & 1) + (down[x] & 1); };
    const auto fate = [&](int left, int x, int right) {
      const int alive = column(left) + column(x) + column(right);
      return (alive == 3) | ((alive == 4) & row[x]);
    };
    Byte* result = next + y * BOARD;
    result[0] = fate(0, 0, 1);
    for (int x = 1; x < BOARD - 1; x++) result[x] = fate(x - 1, x, x + 1);
    result[BOARD - 1] = fate(BOARD - 2, BOARD - 1, BOARD - 1);
  }
}

static void toRgb(const Byte* luma, const Byte* blue, const Byte* red, Byte* __restrict frame) {
#pragma omp parallel for
  for (int row = 0; row < FRAME_HEIGHT; row++) {
    for (int x = 0; x < FRAME_WIDTH; x++) {
      const int at = row * FRAME_WIDTH + x, coarse = row / 2 * (FRAME_WIDTH / 2) + x / 2;
      const int y = 298 * (luma[at] - 16) + 128, u = blue[coarse] - 128, v = red[coarse] - 128;
      frame[3 * at] = std::clamp((y + 409 * v) >> 8, 0, 255);
      frame[3 * at + 1] = std::clamp((y - 100 * u - 208 * v) >> 8, 0, 255);
      frame[3 * at + 2] = std::clamp((y + 516 * u) >> 8, 0, 255);
    }
  }
}

static void filter(const short* sound, const short* taps, short* __restrict heard) {
#pragma omp parallel for
  for (int i = 0; i < SAMPLES; i++) {
    int sum = 0;
    for (int k = 0; k < TAPS; k++) sum += taps[k] * sound[i + k] >> 8;
    heard[i] = std::clamp(sum >> 10, -32768, 32767);
  }
}

static void search(const float* wanted, const float* table, int* places) {
#pragma omp parallel for
  for (int i = 0; i < QUERIES; i++)
    places[i] = std::lower_bound(table, table + TABLE, wanted[i]) - table;
}

static void collide(const Populations* lattice, Populations* __restrict next) {
#pragma omp parallel for
  for (int y = 0; y < LATTICE; y++) {
    for (int x = 0; x < LATTICE; x++) {
      float f[9], density = 0, u = 0, v = 0;
      for (int i = 0; i < 9; i++) {
        f[i] =
            lattice[within(y - kNorth[i], LATTICE) * LATTICE + within(x - kEast[i], LATTICE)].f[i];
        density += f[i];
        u += f[i] * kEast[i];
        v += f[i] * kNorth[i];
      }
      u /= density;
      v /= density;
      for (int i = 0; i < 9; i++) {
        const float along = 3 * (kEast[i] * u + kNorth[i] * v);
        const float rest =
            kWeights[i] * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        next[y * LATTICE + x].f[i] = f[i] + 0.6f * (rest - f[i]);
      }
    }
  }
}

static void turn(const float* photo, float cosine, float sine, float* __restrict turned) {
#pragma omp parallel for
  for (int y = 0; y < PHOTO; y++) {
    for (int x = 0; x < PHOTO; x++) {
      const float px = x - PHOTO / 2, py = y - PHOTO / 2;
      const float u = cosine * px - sine * py + PHOTO / 2, v = sine * px + cosine * py + PHOTO / 2;
      const int left = floorf(u), top = floorf(v);
      const auto across = [&](int row) {
        const float* line = photo + within(row, PHOTO) * PHOTO;
        const float first = line[within(left, PHOTO)];
        return first + (u - left) * (line[within(left + 1, PHOTO)] - first);
      };
      turned[y * PHOTO + x] = across(top) + (v - top) * (across(top + 1) - across(top));
    }
  }
}

static void match(const uint64_t* descriptors, const uint64_t* catalogue, int* matches) {
#pragma omp parallel for
  for (int d = 0; d < DESCRIPTORS; d++) {
    int fewest = 257, best = 0;
    for (int i = 0; i < CATALOGUE; i++) {
      int differing = 0;
      for (int k = 0; k < 4; k++)
        differing += __builtin_popcountl(descriptors[4 * d + k] ^ catalogue[4 * i + k]);
      if (differing < fewest) fewest = differing, best = i;
    }
    matches[d] = best;
  }
}

static void convolve(const float* maps, const float* weights, float* __restrict result) {
#pragma omp parallel for
  for (int row = 0; row < CHANNELS * MAP; row++) {
    float sums[MAP] = {};
    for (int c = 0; c < CHANNELS; c++) {
      for (int tap = 0; tap < 9; tap++) {
        const float weight = weights[(row / MAP * CHANNELS + c) * 9 + tap];
        const float* line = maps + (c * (MAP + 2) + row % MAP + tap / 3) * (MAP + 2) + tap % 3;
        for (int x = 0; x < MAP; x++) sums[x] += weight * line[x];
      }
    }
    for (int x = 0; x < MAP; x++) result[row * MAP + x] = std::max(sums[x] - 8000, 0.0f);
  }
}

static void solve(const float* diagonals, const float* sides, float* firsts) {
#pragma omp parallel for
  for (int system = 0; system < SYSTEMS; system++) {
    const float *diagonal = diagonals + system * UNKNOWNS, *side = sides + system * UNKNOWNS;
    float ratio[UNKNOWNS], rest[UNKNOWNS];
    ratio[0] = -0.4f / diagonal[0];
    rest[0] = side[0] / diagonal[0];
    for (int i = 1; i < UNKNOWNS; i++) {
      const float pivot = 1 / (diagonal[i] + 0.4f * ratio[i - 1]);
      ratio[i] = -0.4f * pivot;
      rest[i] = (side[i] + 0.4f * rest[i - 1]) * pivot;
    }
    float first = rest[UNKNOWNS - 1];
    for (int i = UNKNOWNS - 2; i >= 0; i--) first = rest[i] - ratio[i] * first;
    firsts[system] = first;
  }
}

static void attract(const float* atoms, const int* lists, float* __restrict forces) {
#pragma omp parallel for
  for (int i = 0; i < ATOMS; i++) {
    float force[3] = {};
    for (int k = 0; k < NEIGHBOURS; k++) {
      float gap[3];
      for (int c = 0; c < 3; c++)
        gap[c] = atoms[3 * i + c] - atoms[3 * lists[i * NEIGHBOURS + k] + c];
      const float inverse = 1 / (gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + 1);
      const float sixth = inverse * inverse * inverse;
      for (int c = 0; c < 3; c++) force[c] += gap[c] * (24 * inverse * sixth * (2 * sixth - 1));
    }
    std::copy_n(force, 3, forces + 3 * i);
  }
}

int main() {
  float *x = random_floats(1), *y = random_floats(2), *r = random_floats(4);
  const Byte* bytes = random_bytes(3);
  const float* table = sorted_table();
  const int* lists = neighbour_lists(bytes);
  double best = 0;

  BEST_OF(best, life(bytes, (Byte*)r));
  report_as<Byte>("game_of_life", best, r, BOARD * BOARD);
  BEST_OF(best, toRgb(bytes, bytes + COUNT, bytes + 2 * COUNT, (Byte*)r));
  report_as<Byte>("video_colours", best, r, 3 * FRAME_HEIGHT * FRAME_WIDTH);
  BEST_OF(best, filter((const short*)bytes, (const short*)(bytes + COUNT), (short*)r));
  report_as<short>("audio_filter", best, r, SAMPLES);
  BEST_OF(best, search(x, table, (int*)r));
  report_as<int>("binary_search", best, r, QUERIES);
  BEST_OF(best, collide((const Populations*)x, (Populations*)r));
  report("lattice_boltzmann", best, r, 9 * LATTICE * LATTICE);
  BEST_OF(best, turn(x, 0.96f, 0.28f, r));
  report("rotation", best, r, PHOTO * PHOTO);
  BEST_OF(best, match((const uint64_t*)bytes, (const uint64_t*)(bytes + COUNT), (int*)r));
  report_as<int>("feature_matching", best, r, DESCRIPTORS);
  BEST_OF(best, convolve(x, y, r));
  report("convolution", best, r, CHANNELS * MAP * MAP);
  BEST_OF(best, solve(x, y, r));
  report("tridiagonal", best, r, SYSTEMS);
  BEST_OF(best, attract(x, lists, r));
  report("lennard_jones", best, r, 3 * ATOMS);
}
