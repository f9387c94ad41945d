// Times CUB on as many floats as bandwidth.br sorts and scans, and by the same clock.
#include <thrust/device_vector.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "timing.h"

/// `work` takes scratch memory and its size, and with none says how much it needs.
template <class Work>
static void measure(const char* name, Work work) {
  size_t bytes = 0;
  const auto run = [&](void* scratch) {
    if (work(scratch, bytes) != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
      fprintf(stderr, "CUB failed: %s\n", cudaGetErrorString(cudaGetLastError()));
      exit(1);
    }
  };
  run(nullptr);
  thrust::device_vector<char> scratch(bytes);
  double best = 0;
  BEST_OF(best, run(scratch.data().get()));
  printf("CUB's %s of 2^24 floats: %.3f ms\n", name, best);
}

int main() {
  float* values = random_floats(1);
  for (int i = 0; i < COUNT; i++) values[i] -= 5.5f;
  const thrust::device_vector<float> keys(values, values + COUNT);
  thrust::device_vector<float> result(COUNT);
  const float* in = keys.data().get();
  float* out = result.data().get();
  measure("sort", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, COUNT);
  });
  measure("scan", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, COUNT);
  });
}
