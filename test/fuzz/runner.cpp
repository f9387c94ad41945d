// Runs the kernels of a module, so that a batch needs no C++ compiler:
//
//   runner MODULE LAUNCHES FIRST
//
// kernels.py writes LAUNCHES, one to a line. For each from FIRST on, this prints a line with the
// bytes of every stream that the kernel writes. It is flushed, so a crash is the fault of the first
// kernel without one.
#include <brook/abi.h>
#include <brook/c.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "conditions.h"

namespace {

using Bytes = std::vector<unsigned char>;
using Stream = std::unique_ptr<brook_stream, decltype(&brook_stream_release)>;

/// An instance that costs this much is worth a task, so even a short launch is divided.
constexpr uint32_t kHugeCost = 1 << 20;

[[noreturn]] void fail(const char* message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

template <class Result>
Result checked(Result result) {
  if (!result) fail(brook_last_error());
  return result;
}

template <class T>
T next(std::istream& words) {
  T word{};
  if (!(words >> word)) fail("a launch ends too soon");
  return word;
}

Bytes nextBytes(std::istream& words) {
  const auto hex = next<std::string>(words);
  const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
  Bytes bytes(hex.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = digit(hex[2 * i]) * 16 + digit(hex[2 * i + 1]);
  return bytes;
}

Stream owned(brook_stream* stream) { return {checked(stream), brook_stream_release}; }

/// A view is the middle of a larger stream, so that rows are apart and the first is not aligned.
Stream nextStream(std::istream& words, const brook_type* type) {
  const bool isView = next<bool>(words);
  brook_shape shape{next<unsigned>(words), {}};
  int64_t low[BROOK_MAX_RANK] = {1, 1, 1, 1};
  int64_t high[BROOK_MAX_RANK] = {};
  for (unsigned axis = 0; axis < shape.rank; ++axis) {
    const auto extent = next<int64_t>(words);
    high[axis] = 1 + extent;
    shape.extents[axis] = isView ? extent + 3 : extent;
  }
  Stream stream = owned(brook_stream_create(type, &shape));
  if (isView) stream = owned(brook_stream_view(stream.get(), low, high));
  const Bytes contents = nextBytes(words);
  checked(brook_stream_read(stream.get(), contents.data(), contents.size()));
  return stream;
}

/// Leaves out the padding of a vout.
void print(const brook_stream* stream, size_t elementSize) {
  const brook_shape shape = brook_stream_shape(stream);
  size_t size = elementSize;
  for (unsigned axis = 0; axis < shape.rank; ++axis) size *= shape.extents[axis];
  Bytes bytes(size);
  checked(brook_stream_write(stream, bytes.data(), size));
  bytes.resize(brook_stream_count(stream) * elementSize);
  for (const unsigned char byte : bytes) printf("%02x", byte);
  putchar(',');
}

void launch(const brook_module* module, std::istream& words) {
  brook_kernel kernel = *checked(brook_module_find(module, next<std::string>(words).c_str()));
  brook::abi::Kernel code = *static_cast<const brook::abi::Kernel*>(kernel.code);
  if (const auto threads = next<unsigned>(words); usesThreads()) {
    checked(brook_set_cpu_threads(threads));
    code.main.cost = code.helper.cost = kHugeCost;
    kernel.code = &code;
  }
  brook_range range{next<unsigned>(words), {}, {}};
  for (unsigned axis = 0; axis < range.rank; ++axis)
    words >> range.offset[axis] >> range.size[axis];

  std::vector<Stream> streams;
  std::vector<Bytes> constants;
  std::vector<brook_argument> arguments;
  for (size_t i = 0; i < kernel.parameter_count; ++i) {
    const brook_parameter& parameter = kernel.parameters[i];
    if (parameter.role == BROOK_CONSTANT) {
      Bytes& value = constants.emplace_back(nextBytes(words));
      if (value.size() != brook_type_size(parameter.type)) fail("a constant has the wrong size");
      arguments.push_back({nullptr, value.data()});
    } else {
      arguments.push_back({streams.emplace_back(nextStream(words, parameter.type)).get(), nullptr});
    }
  }
  dirtyTheStack();
  checked(brook_call(&kernel, arguments.data(), range.rank != 0 ? &range : nullptr));
  for (size_t i = 0; i < kernel.parameter_count; ++i) {
    const brook_role role = kernel.parameters[i].role;
    if (role != BROOK_CONSTANT && role != BROOK_INPUT && role != BROOK_GATHER)
      print(arguments[i].stream, brook_type_size(kernel.parameters[i].type));
  }
  checked(brook_finish());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) fail("usage: runner MODULE LAUNCHES FIRST");
  const brook_module* module = checked(brook_module_open(argv[1]));
  std::ifstream launches(argv[2]);
  int skipped = std::stoi(argv[3]);
  for (std::string line; std::getline(launches, line);) {
    if (skipped-- > 0) continue;
    std::istringstream words(line);
    launch(module, words);
    putchar('\n');
    fflush(stdout);
  }
}
