/* Sizes and inputs that both implementations of these workloads share. */
#pragma once

#include "timing.h"

#define BOARD 3000
#define FRAME_HEIGHT 2160
#define FRAME_WIDTH 3840
#define SAMPLES 4000000
#define TAPS 31
#define TABLE 100000
#define QUERIES 1000000
#define LATTICE 700
#define PHOTO 2000
#define DESCRIPTORS 20000
#define CATALOGUE 500
#define CHANNELS 32
#define MAP 56
#define SYSTEMS 100000
#define UNKNOWNS 24
#define ATOMS 100000
#define NEIGHBOURS 32

typedef struct {
  float f[9];
} Populations;

/* The directions and weights of the D2Q9 lattice. */
const int kEast[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
const int kNorth[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
const float kWeights[9] = {4 / 9.f,  1 / 9.f,  1 / 9.f,  1 / 9.f, 1 / 9.f,
                           1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

/* Ascending, and over the range of random_floats. */
static float* sorted_table(void) {
  float* table = (float*)allocate(TABLE * sizeof(float));
  for (int i = 0; i < TABLE; i++) table[i] = 1 + 9.0f * i / TABLE;
  return table;
}

/* For each atom, some of the 256 that follow it. */
static int* neighbour_lists(const unsigned char* bytes) {
  int* lists = (int*)allocate(ATOMS * NEIGHBOURS * sizeof(int));
  for (int i = 0; i < ATOMS * NEIGHBOURS; i++) lists[i] = (i / NEIGHBOURS + 1 + bytes[i]) % ATOMS;
  return lists;
}
