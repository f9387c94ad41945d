#include "kernels.h"

#include <bit>
#include <cstddef>
#include <string>

#include "brook/compat/entry.h"

namespace brook::test {
namespace {

using abi::IteratorRange;
using abi::KernelKind;
using abi::Launch;
using abi::Role;
using abi::View;

float as_float(uint bits) { return std::bit_cast<float>(bits); }  // NOLINT: OpenCL's name.
uint as_uint(float value) { return std::bit_cast<uint>(value); }  // NOLINT: OpenCL's name.

#define GLOBAL
#define AS_CXX_AND_OPENCL(...) \
  __VA_ARGS__                  \
  constexpr const char* kBodies = #__VA_ARGS__;

// Every kernel has the same block. Each function is one instance.
// clang-format off
AS_CXX_AND_OPENCL(
  typedef struct { Launch launch; View view[3]; IteratorRange range; uint value[2]; } Block;
  typedef struct {
    const Block* block; GLOBAL uint* buffer[3]; uint at[4]; ulong task; bool startsTask;
  } Instance;

  GLOBAL uint* cell(Instance* i, int n, ulong x, ulong y, ulong z, ulong w) {
    const View* v = &i->block->view[n];
    return i->buffer[n] + v->offset + x + y * v->pitch[0] + z * v->pitch[1] + w * v->pitch[2];
  }
  ulong resized(Instance* i, int n, int axis) {
    return (ulong)i->at[axis] * i->block->view[n].extent[axis] / i->block->launch.extent[axis];
  }
  uint input(Instance* i, int n) {
    return *cell(i, n, resized(i, n, 0), resized(i, n, 1), resized(i, n, 2), resized(i, n, 3));
  }
  GLOBAL uint* output(Instance* i, int n) {
    return cell(i, n, i->at[0], i->at[1], i->at[2], i->at[3]);
  }

  void rampMain(Instance* i) {
    *output(i, 0) =
        i->block->value[0] + i->at[0] + 100 * i->at[1] + 10000 * i->at[2] + 1000000 * i->at[3];
  }
  void blendMain(Instance* i) {
    *output(i, 2) = 3 * input(i, 0) + input(i, 1) + i->block->value[0];
  }
  void splitMain(Instance* i) {
    const uint a = input(i, 0);
    *output(i, 1) = a & 0xFFFF;
    *output(i, 2) = a >> 16;
  }
  void addOddMain(Instance* i) {
    if (input(i, 0) & 1) *output(i, 1) += input(i, 0);
  }
  void mirrorMain(Instance* i) {
    const uint last = i->block->view[0].extent[0] - 1;
    *output(i, 1) = *cell(i, 0, i->at[0] > last ? 0 : last - i->at[0], i->at[1], 0, 0);
  }
  void scatterMain(Instance* i) {
    const uint length = i->block->view[0].extent[0];
    if (i->at[0] < length) *cell(i, 0, length - 1 - i->at[0], 0, 0, 0) = i->at[0] + 1;
  }
  void invertMain(Instance* i) { *output(i, 1) = as_uint(1 / as_float(input(i, 0))); }
  void groupIndexMain(Instance* i) { *output(i, 0) = i->at[0] / 4; }
  void takeMain(Instance* i) {
    *output(i, 0) = as_uint(i->block->range.low[0] + (float)i->at[0] * i->block->range.step[0]);
  }

  void countPushes(Instance* i, uint times) {
    GLOBAL ulong* cursor = (GLOBAL ulong*)i->buffer[2] + i->task;
    *cursor = (i->startsTask ? 0 : *cursor) + times;
  }
  void pushInput(Instance* i, uint times) {
    GLOBAL ulong* cursor = (GLOBAL ulong*)i->buffer[2] + i->task;
    for (; times != 0; --times) *cell(i, 1, (*cursor)++, 0, 0, 0) = input(i, 0);
  }
  void repeatHelper(Instance* i) { countPushes(i, input(i, 0) % 3); }
  void repeatMain(Instance* i) { pushInput(i, input(i, 0) % 3); }
  void keepEvenHelper(Instance* i) { countPushes(i, ~input(i, 0) & 1); }
  void keepEvenMain(Instance* i) { pushInput(i, ~input(i, 0) & 1); }

  uint composeMaps(uint first, uint second) {
    const uint factor = second >> 16;
    return ((first >> 16) * factor) << 16 | (((first & 0xFFFF) * factor + second) & 0xFFFF);
  }
  uint join(uint first, uint second, bool adds) {
    return adds ? as_uint(as_float(first) + as_float(second)) : composeMaps(first, second);
  }
  void fold(Instance* i, uint groupWidth, bool adds) {
    if (i->at[0] % groupWidth != 0) return;
    const Launch* launch = &i->block->launch;
    const uint x = i->at[0] / groupWidth;
    GLOBAL uint* first = cell(i, 0, x * launch->foldPitch, i->at[1], i->at[2], i->at[3]);
    uint result = 0;
    for (uint row = 0; row < launch->foldRows; ++row, first += launch->foldRowStep) {
      uint run = *first;
      for (uint k = 1; k < launch->foldCount; ++k) run = join(run, first[k * launch->foldStep], adds);
      result = row == 0 ? run : join(result, run, adds);
    }
    *cell(i, 1, x, i->at[1], i->at[2], i->at[3]) = result;
  }
  void composeMain(Instance* i) { fold(i, 1, false); }
  void composeHelper(Instance* i) { fold(i, 4, false); }
  void sumMain(Instance* i) { fold(i, 1, true); }
  void sumHelper(Instance* i) { fold(i, 4, true); }

  void locate(Instance* i, ulong index) {
    const Launch* launch = &i->block->launch;
    for (int axis = 0; axis < 4; ++axis) {
      i->at[axis] = launch->origin[axis] + (uint)(index % launch->size[axis]);
      index /= launch->size[axis];
    }
  }
)
// clang-format on

constexpr const char* kPrelude = R"(
#define GLOBAL __global
typedef struct { ulong offset, pitch[3]; uint extent[4]; } View;
typedef struct { uint extent[4]; float low[4], step[4]; uint rank, unused; } IteratorRange;
typedef struct {
  uint origin[4], size[4], extent[4];
  ulong grain, foldPitch, foldStep, foldRowStep;
  uint foldCount, foldRows, streamingStores;
} Launch;
#define PARAMETERS1 __global uint* a
#define PARAMETERS2 PARAMETERS1, __global uint* b
#define PARAMETERS3 PARAMETERS2, __global uint* c
#define BUFFERS1 {a, 0, 0}
#define BUFFERS2 {a, b, 0}
#define BUFFERS3 {a, b, c}
)";

// The first work-item of a group runs all of it, which keeps pushes in order.
constexpr const char* kGpuEntry = R"(
#define ENTRY(body, buffers, width, pushes) \
  __kernel void run_##body(Block block, PARAMETERS##buffers) { \
    const uint* size = block.launch.size; \
    const ulong row = get_global_id(1) + get_global_id(2) * size[1]; \
    if (get_global_id(1) >= size[1] || (pushes && get_local_id(0) != 0)) return; \
    Instance i = {&block, BUFFERS##buffers, {0}, row * get_num_groups(0) + get_group_id(0), 1}; \
    const ulong end = min((ulong)size[0], (ulong)get_global_id(0) + (pushes ? 4 : 1)); \
    for (ulong x = get_global_id(0); x < end; ++x, i.startsTask = 0) { \
      locate(&i, row * size[0] + x); \
      body(&i); \
    } \
  }
)";

constexpr const char* kLanesEntry = R"(
#define ENTRY(body, buffers, width, pushes) \
  __kernel void run_##body(Block block, PARAMETERS##buffers) { \
    const uint* size = block.launch.size; \
    Instance i = {&block, BUFFERS##buffers, {0}, get_global_id(0), 1}; \
    const ulong grain = block.launch.grain * width; \
    const ulong end = min((ulong)size[0] * size[1] * size[2] * size[3], (i.task + 1) * grain); \
    for (ulong index = i.task * grain; index < end; ++index, i.startsTask = 0) { \
      locate(&i, index); \
      body(&i); \
    } \
  }
)";

template <void Body(Instance*), unsigned Buffers, unsigned Width>
void native(const void* block, void* const* buffers, uint64_t begin, uint64_t end) {
  Instance instance = {static_cast<const Block*>(block), {}, {}, 0, true};
  instance.task = begin / instance.block->launch.grain;
  for (unsigned slot = 0; slot < Buffers; ++slot)
    instance.buffer[slot] = static_cast<uint*>(buffers[slot]);
  for (uint64_t index = begin * Width; index < end * Width; ++index, instance.startsTask = false) {
    locate(&instance, index);
    Body(&instance);
  }
}

// ENTRY(body, buffers, group width, whether it pushes)
#define ENTRIES                  \
  ENTRY(rampMain, 1, 1, 0)       \
  ENTRY(blendMain, 3, 1, 0)      \
  ENTRY(splitMain, 3, 1, 0)      \
  ENTRY(addOddMain, 2, 1, 0)     \
  ENTRY(mirrorMain, 2, 1, 0)     \
  ENTRY(scatterMain, 1, 1, 0)    \
  ENTRY(groupIndexMain, 1, 4, 0) \
  ENTRY(invertMain, 2, 1, 0)     \
  ENTRY(takeMain, 1, 1, 0)       \
  ENTRY(repeatMain, 3, 1, 1)     \
  ENTRY(repeatHelper, 3, 1, 1)   \
  ENTRY(keepEvenMain, 3, 1, 1)   \
  ENTRY(keepEvenHelper, 3, 1, 1) \
  ENTRY(composeMain, 2, 1, 0)    \
  ENTRY(composeHelper, 2, 4, 0)  \
  ENTRY(sumMain, 2, 1, 0)        \
  ENTRY(sumHelper, 2, 4, 0)

constexpr abi::Entry makeEntry(const char* name, abi::NativeFunction* function, unsigned width,
                               bool pushes) {
  const unsigned onGpu = width > 1 || pushes;
  const unsigned onCpu = width > 1;
  return {name,
          {4 * onGpu, onGpu, onGpu},
          {4 * onCpu, onCpu, onCpu},
          {function, function, function},
          16};
}

#define ENTRY(body, buffers, width, pushes) \
  constexpr abi::Entry body##Entry =        \
      makeEntry("run_" #body, native<body, buffers, width>, width, pushes);
ENTRIES
#undef ENTRY

#define ENTRY(...) "ENTRY(" #__VA_ARGS__ ")\n"
const std::string kGpuSource = std::string(kPrelude) + kBodies + kGpuEntry + ENTRIES;
const std::string kLanesSource = std::string(kPrelude) + kBodies + kLanesEntry + ENTRIES;
#undef ENTRY

const abi::Module kModule = {abi::kVersion, 1, kGpuSource.c_str(), kLanesSource.c_str(), false};

/// What brcc would emit for one kernel, and its stub.
struct Descriptor {
  struct Declared {
    const char* name;
    Role role;
    bool isRead = false;
  };

  Descriptor(const char* name, KernelKind kind, bool usesPosition, const abi::ElementType* type,
             std::initializer_list<Declared> declared, const abi::Entry& main,
             const abi::Entry& helper = {}, const abi::Module& module = kModule) {
    uint32_t count = 0;
    uint32_t views = 0;
    for (const Declared& parameter : declared) {
      const size_t offset = parameter.role == Role::Constant ? offsetof(Block, value)
                            : parameter.role == Role::Iterator
                                ? offsetof(Block, range)
                                : offsetof(Block, view) + views++ * sizeof(View);
      parameters[count++] = {
          parameter.name, parameter.role, parameter.isRead, 1, type, static_cast<uint32_t>(offset)};
    }
    kernel = {&module, name,         std::hash<std::string_view>()(name),
              kind,    usesPosition, false,
              false,   false,        sizeof(Block),
              count,   parameters,   main,
              helper};
  }

  void operator()(const auto&... values) const {
    const void* const arguments[] = {&values...};
    detail::call({kernel, arguments});
  }

  template <class T>
  T toVariable(const stream& source) const {
    T result = {};
    const void* const arguments[] = {&source, &result};
    detail::call({kernel, arguments, /*variables=*/1});
    return result;
  }

  abi::Parameter parameters[4] = {};
  abi::Kernel kernel = {};
};

const abi::ElementType* const kUint = ElementTraits<uint>::get();
const abi::ElementType* const kFloat = ElementTraits<float>::get();
constexpr Descriptor::Declared kA = {"a", Role::Input, true};
constexpr Descriptor::Declared kO = {"o", Role::Output};
constexpr Descriptor::Declared kConstant = {"c", Role::Constant};
constexpr Descriptor::Declared kResult = {"result", Role::Accumulator, true};
constexpr Descriptor::Declared kPushed = {"pushed", Role::Vout};
constexpr Descriptor::Declared kCursors = {"cursors", Role::Cursors};

const Descriptor kCompose("compose", KernelKind::Reduce, false, kUint, {kA, kResult},
                          composeMainEntry, composeHelperEntry);

}  // namespace

void ramp(uint base, const stream& o) {
  static const Descriptor kernel("ramp", KernelKind::Map, true, kUint, {kConstant, kO},
                                 rampMainEntry);
  kernel(base, o);
}

void blend(uint bias, const stream& a, const stream& b, const stream& o) {
  static const Descriptor kernel("blend", KernelKind::Map, false, kUint,
                                 {kConstant, kA, {"b", Role::Input, true}, kO}, blendMainEntry);
  kernel(bias, a, b, o);
}

void split(const stream& a, const stream& low, const stream& high) {
  static const Descriptor kernel("split", KernelKind::Map, false, kUint,
                                 {kA, {"low", Role::Output}, {"high", Role::Output}},
                                 splitMainEntry);
  kernel(a, low, high);
}

void addOdd(const stream& a, const stream& o) {
  static const Descriptor kernel("addOdd", KernelKind::Map, false, kUint,
                                 {kA, {"o", Role::Output, true}}, addOddMainEntry);
  kernel(a, o);
}

void mirror(const stream& g, const stream& o) {
  static const Descriptor kernel("mirror", KernelKind::Map, true, kUint,
                                 {{"g", Role::Gather, true}, kO}, mirrorMainEntry);
  kernel(g, o);
}

void scatterBackwards(const stream& s) {
  static const Descriptor kernel("scatterBackwards", KernelKind::Map, true, kUint,
                                 {{"s", Role::Scatter}}, scatterMainEntry);
  kernel(s);
}

void groupIndex(const stream& o) {
  static const Descriptor kernel("groupIndex", KernelKind::Map, true, kUint, {kO},
                                 groupIndexMainEntry);
  kernel(o);
}

void take(const iter& i, const stream& o) {
  static const Descriptor kernel("take", KernelKind::Map, true, kFloat,
                                 {{"i", Role::Iterator, true}, kO}, takeMainEntry);
  kernel(i, o);
}

void repeat(const stream& a, stream& pushed) {
  static const Descriptor kernel("repeat", KernelKind::Push, true, kUint, {kA, kPushed, kCursors},
                                 repeatMainEntry, repeatHelperEntry);
  kernel(a, pushed);
}

void keepEven(const stream& a, stream& pushed) {
  static const Descriptor kernel("keepEven", KernelKind::Push, false, kFloat,
                                 {kA, kPushed, kCursors}, keepEvenMainEntry, keepEvenHelperEntry);
  kernel(a, pushed);
}

uint composed(uint first, uint second) { return composeMaps(first, second); }

void compose(const stream& maps, const stream& result) { kCompose(maps, result); }

uint compose(const stream& maps) { return kCompose.toVariable<uint>(maps); }

float sum(const stream& a) {
  static const Descriptor kernel("sum", KernelKind::Reduce, false, kFloat, {kA, kResult},
                                 sumMainEntry, sumHelperEntry);
  return kernel.toVariable<float>(a);
}

void visitTasks(void (*action)(), const stream& s) {
  constexpr auto kVisit = +[](const void* block, void* const*, uint64_t, uint64_t) {
    std::bit_cast<void (*)()>(static_cast<const Block*>(block)->value)();
  };
  static const Descriptor kernel("visitTasks", KernelKind::Map, true, ElementTraits<ulong>::get(),
                                 {kConstant, {"s", Role::Scatter}},
                                 {"", {}, {}, {kVisit, kVisit, kVisit}, 1U << 20});
  kernel(action, s);
}

void invert(const stream& a, const stream& o) {
  static const Descriptor kernel("invert", KernelKind::Map, false, kFloat, {kA, kO},
                                 invertMainEntry);
  kernel(a, o);
}

void callFromAnotherVersion() {
  static constexpr abi::Module kFuture = {abi::kVersion + 1, 2, "", "", false};
  static const Descriptor kernel("future", KernelKind::Map, false, kUint, {kO}, {}, {}, kFuture);
  kernel(stream());
}

void callWithBrokenSource(const stream& o) {
  static constexpr abi::Module kBroken = {abi::kVersion, 3, "not OpenCL", "not OpenCL", false};
  static const Descriptor kernel("broken", KernelKind::Map, false, kUint, {kO},
                                 {"broken", {}, {}, {}, 1}, {}, kBroken);
  kernel(o);
}

}  // namespace brook::test
