// The stencil as one writes it by hand: slabs with halo rows, which travel while the interior runs.
#include <mpi.h>

#include <utility>

#include "stencil.h"

namespace {

void relaxRow(const float* __restrict above, const float* __restrict row,
              const float* __restrict below, float* __restrict next) {
  next[0] = 0.25f * (row[0] + row[1] + above[0] + below[0]);
  for (int x = 1; x < kSide - 1; ++x)
    next[x] = 0.25f * (row[x - 1] + row[x + 1] + above[x] + below[x]);
  const int x = kSide - 1;
  next[x] = 0.25f * (row[x - 1] + row[x] + above[x] + below[x]);
}

}  // namespace

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int up = rank == 0 ? MPI_PROC_NULL : rank - 1;
  const int down = rank == ranks - 1 ? MPI_PROC_NULL : rank + 1;
  const long first = long{kSide} * rank / ranks;
  const long rows = long{kSide} * (rank + 1) / ranks - first;

  // Rows -1 and `rows` are the halos.
  float* a = static_cast<float*>(allocate((rows + 2) * kSide * sizeof(float))) + kSide;
  float* b = static_cast<float*>(allocate((rows + 2) * kSide * sizeof(float))) + kSide;
  for (long at = 0; at < rows * kSide; ++at) a[at] = initialValue(first + at / kSide, at % kSide);

  const auto relax = [&](long y) {
    const float* row = a + y * kSide;
    relaxRow(first + y == 0 ? row : row - kSide, row, first + y == kSide - 1 ? row : row + kSide,
             b + y * kSide);
  };
  const double best = bestStepTime([&] {
    MPI_Request messages[4];
    MPI_Irecv(a - kSide, kSide, MPI_FLOAT, up, 0, MPI_COMM_WORLD, &messages[0]);
    MPI_Irecv(a + rows * kSide, kSide, MPI_FLOAT, down, 0, MPI_COMM_WORLD, &messages[1]);
    MPI_Isend(a, kSide, MPI_FLOAT, up, 0, MPI_COMM_WORLD, &messages[2]);
    MPI_Isend(a + (rows - 1) * kSide, kSide, MPI_FLOAT, down, 0, MPI_COMM_WORLD, &messages[3]);
    for (long y = 1; y < rows - 1; ++y) relax(y);
    MPI_Waitall(4, messages, MPI_STATUSES_IGNORE);
    relax(0);
    relax(rows - 1);
    std::swap(a, b);
  });
  printf("%.5f %.0f\n", best, checksumOf(a, rows * kSide));
  MPI_Finalize();
}
