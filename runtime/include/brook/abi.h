// The contract between generated code and the runtime, and all that brcc and libbrook share.
//
// brcc emits these descriptors as constant data. The runtime reads them to check a call, fills an
// argument block, and runs one of the entry points. Axes are always ordered x (fastest) first.
#ifndef BROOK_ABI_H
#define BROOK_ABI_H

#include <stdint.h>

namespace brook::abi {

/// Raised whenever anything in this file changes its meaning.
inline constexpr uint32_t kVersion = 5;

inline constexpr unsigned kMaxRank = 4;

enum class Scalar : uint8_t {
  Bool,
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Fixed,
  ShortFixed,
  Half,
};

/// A scalar or a packed vector inside an element.
struct Field {
  Scalar scalar;
  uint8_t width;
  uint32_t offset;
};

/// Nested structs and arrays are flattened into `fields`, by ascending offset. A type without
/// fields is one that brcc did not describe: only its size is known.
struct ElementType {
  const char* name;
  uint32_t size;
  uint32_t fieldCount;
  const Field* fields;
};

// Note [Argument block]
// Every entry point takes one block of bytes, aligned to 8, and a list of buffers. The block
// starts with a Launch. At each Parameter::offset it holds a constant's value in host layout, an
// IteratorRange, or a View. The buffers are those of the parameters that have a View, in parameter
// order. Each is the start of a whole allocation, and none that a kernel gathers from may overlap
// one that it writes. A driver's are aligned to 64 bytes. Native code may get the program's own
// memory, which is aligned only for the numbers in an element. Its rows need not be whole elements
// apart, and then a pitch or an offset is right only modulo 2^64, once multiplied by their size.

/// Element (x, y, z, w) is at index offset + x + y * pitch[0] + z * pitch[1] + w * pitch[2] of its
/// buffer. Axes beyond the rank have extent 1. Kernels resize inputs and clamp gathers to `extent`.
struct View {
  uint64_t offset;
  uint64_t pitch[kMaxRank - 1];
  uint32_t extent[kMaxRank];
};

/// Component c is low[c] + k * step[c], where k is the position on axis c, or on x if the rank
/// is 1.
struct IteratorRange {
  uint32_t extent[kMaxRank];
  float low[kMaxRank];
  float step[kMaxRank];
  uint32_t rank;
  uint32_t unused;
};

struct Launch {
  /// Instances run at the positions [origin, origin + size).
  uint32_t origin[kMaxRank];
  uint32_t size[kMaxRank];
  /// The whole domain: the shape of the outputs, which inputs are resized to.
  uint32_t extent[kMaxRank];
  /// Units in a task. See Note [Forms].
  uint64_t grain;
  /// See Note [Folds].
  uint64_t foldPitch;
  uint64_t foldStep;
  uint64_t foldRowStep;
  uint32_t foldCount;
  uint32_t foldRows;
  /// Not 0 if outputs should bypass the cache. Native code ends such a task with a store fence.
  uint32_t streamingStores;
  /// 1 if this is a part of a launch whose origin is 0, from where groupId() then counts. Else 0.
  uint32_t isPart;
};

enum class Role : uint8_t {
  Constant,
  Input,
  Iterator,
  Output,
  Gather,
  Scatter,
  Vout,
  Accumulator,
  /// Hidden, after the declared parameters of a kernel that can discard: an output of bytes, set
  /// to 1 where the instance ran to its end and to 0 elsewhere. Not written if its extent[0] is 0.
  Survivors,
  /// Hidden, after the declared parameters of a kernel with a vout. See Note [Pushes].
  Cursors,
  /// Hidden, after the declared parameters of a kernel that prints or is checked. See Note
  /// [Reports].
  Report,
  /// Hidden, after the declared parameters of a fold of terms. See Note [Folds of terms].
  PartialsIn,
  PartialsOut,
  Vacancies,
};

// Note [Accumulated scatters]
// A scatter is accumulated if the kernel touches it only by atomics of one kind, and ignores what
// they return. Their order then matters to nothing but the rounding of floats, so each thread may
// have a copy of its own, which starts from the identity and is merged at the end. Entry::exclusive
// is the native form for that: it updates accumulated scatters with plain loads and stores.
enum class Accumulation : uint8_t { None, Add, Min, Max, And, Or };

// Note [Footprints]
// A gather's footprint says which of its elements an instance can read. On each axis, the instance
// at position p reads only the coordinates floor(p * scale / kScaleOne) + [low, high], once those
// are clamped to the gather's extent. The bounds are formulas of the argument block, and hold for
// domains of up to kLongestFootprintAxis on every axis.
//
// The terms of a Reach are in postfix order, work on doubles, and leave a margin, low and high. The
// reach is unknown if there are no terms, if the margin is negative, or if any term is not finite.
// In a kernel that is checked, the View of each gather is followed by an Offsets for each axis.

inline constexpr uint32_t kScaleOne = 256;
inline constexpr uint32_t kLongestFootprintAxis = 1U << 30U;

struct Term {
  enum class Operation : uint8_t {
    Number,
    /// The `scalar` that lies at offset `number` in the block.
    Argument,
    Floor,
    Ceil,
    Trunc,
    Add,
    Multiply,
    Divide,
    Min,
    Max,
  };

  Operation operation;
  Scalar scalar;
  double number;
};

struct Reach {
  uint32_t scale;
  uint32_t termCount;
  const Term* terms;
};

/// A Reach in one call.
struct Offsets {
  uint32_t isKnown;
  uint32_t scale;
  int32_t low;
  int32_t high;
};

struct Parameter {
  const char* name;
  Role role;
  /// Whether the kernel reads the stream. An output that is not read is overwritten whole.
  bool isRead;
  /// The number of brackets of a gather or a scatter.
  uint8_t rank;
  const ElementType* type;
  /// Where it lies in the argument block.
  uint32_t offset;
  Accumulation accumulation = Accumulation::None;
  /// Of a gather: a Reach for each of the `rank` axes. Null if all are unknown.
  const Reach* footprint = nullptr;
};

// Note [Forms]
// Each entry point exists in three forms.
//
// GPU: an OpenCL kernel in Module::gpuSource, with one work-item for each instance. It takes the
// block by value, then the buffers. Its range is (size[0], size[1], size[2] * size[3]). If
// gpuGroup is all 0 the local size is free and the first two dimensions may be rounded up;
// otherwise the local size is gpuGroup. The range may be launched in parts, by global offsets.
//
// Native: a function that runs the units [begin, end) of the launch, in row-major order. A unit is
// an instance if cpuGroup is all 0, and a work-group of that size otherwise. An entry with bandRows
// may take them in another order.
//
// Lanes: the native form as an OpenCL kernel in Module::lanesSource, for CPU drivers. It takes the
// same arguments as the GPU form and has a 1D range with a local size of 1. Work-item t is a task:
// it runs the units [t * grain, min((t + 1) * grain, units)).

// Note [Kernels alone]
// A driver refuses a whole program for one kernel. So if the macros BROOK_ALONE and
// BROOK_ALONE_<name> are defined, either source holds only the OpenCL kernel of that name. One
// whose arrays a driver may well refuse exists only then.

// Note [Lean entries]
// The GPU form of an entry may have up to two more kernels, for the common calls. They take the
// same arguments and give the same bits.
//
// `lean` has the same range. It needs a size[3] and an extent[3] of 1, buffers of fewer than 2^32
// elements, gathers and scatters whose offset is 0, and no input or iterator that is resized.
//
// `dense` needs that too. The launch must also be the whole domain, the inputs and outputs must be
// dense from offset 0, and unless the kernel uses its position, the domain must be one row. A
// work-item runs `denseWidth` neighbours along x, so the range has size[0] / denseWidth columns.
// The pitches of gathers and the domain's rows must be multiples of that width, but a single row
// may have a rest, which it leaves out.
struct GpuForms {
  /// The bytes of the arrays of a work-group, and of each work-item.
  uint32_t sharedBytes = 0;
  uint32_t privateBytes = 0;
  /// Null where there is none.
  const char* lean = nullptr;
  const char* dense = nullptr;
  uint32_t denseWidth = 0;
  /// See Note [Steps].
  const char* step = nullptr;
};

// Note [Steps]
// The runtime builds one OpenCL kernel for a chain of calls, from parts of their modules' sources.
// The macro BROOK_ALONE_<name> selects a part, and its block has the type <name>_args.
//
// With BROOK_AS_STEP, each lanes kernel is a function of the block's address, the buffers, and the
// units `begin` and `end`.
//
// In the GPU form, the `step` of a map is a function of the block's address, the buffers, and the
// row-major number of an instance. The block goes on with an element for each input and output, in
// the order of the parameters and each aligned to 8. The function takes and leaves them there, as
// unsigned numbers. The `step` of a reduction is its kernel, but with BROOK_CHAIN_PARAMETERS for
// parameters. It gets `args` from BROOK_UNPACK(type), its buffers from BROOK_BUFFER_<slot>, and the
// bits of each number of an input from BROOK_FED(slot, offset, index).

/// A map whose Kernel::work is greater does not wait for memory, and has no `step`.
inline constexpr uint32_t kMostFusedWork = 128;

/// Instruction-set levels: x86-64-v2 (SSE 4.2), v3 (AVX2) and v4 (AVX-512), or NEON alone.
/// Levels that the host's architecture lacks, or that brcc was told to leave out, are null.
inline constexpr unsigned kLevelCount = 3;

/// A call stores only to its own instances. It may load, and ignore, fewer than this many elements
/// that follow its last one in a row, and a stencil also the rows next to those that it reads.
/// Native code may load other bytes too, in a page from which it needs some.
inline constexpr unsigned kMaxLanes = 16;

using NativeFunction = void(const void* block, void* const* buffers, uint64_t begin, uint64_t end);

// Note [Debugging]
// Entry::debug gives the bits of Entry::native, but runs one instance after another, and tells a
// debugger its lines and variables. The runtime takes it only while a debugger is there, so `-g`
// costs no speed.

struct Entry {
  /// The OpenCL kernel's name in both sources. Null if the entry is unused.
  const char* name;
  uint32_t gpuGroup[3];
  uint32_t cpuGroup[3];
  NativeFunction* native[kLevelCount];
  /// Roughly the operations of one instance, with a loop counted as many turns.
  uint32_t cost;
  /// If not 0, the CPU forms are fastest when each task has a multiple of this many whole rows.
  uint32_t bandRows = 0;
  /// Null unless a scatter is accumulated. See Note [Accumulated scatters].
  NativeFunction* exclusive[kLevelCount] = {};
  GpuForms gpu = {};
  /// Null without `brcc -g`. See Note [Debugging].
  NativeFunction* debug[kLevelCount] = {};
};

// Note [Folds]
// Both entries of an operator compute, for each position (x, y, z, w), the fold of
// foldCount >= 1 elements of the input that lie foldStep apart, and store it at that position of
// the accumulator's View. The first of them is at index
//   offset + x * foldPitch + y * pitch[0] + z * pitch[1] + w * pitch[2]
// of the input's buffer. The origin is 0 and the extents of these two Views are ignored. The
// runtime builds every reduction from such passes.
//
// `main` has one instance for each position. It is fastest with many positions and a foldPitch of
// 1. `helper` has a work-group for each position, so size[0] is the number of positions along x
// times the group's width. It is fastest with a long run and a foldStep of 1. Both keep the order
// of the elements unless brcc has proved that the function commutes. `helper` may be absent.

// Note [Folds of terms]
// A kernel of kind Fold cuts its domain into tiles, one for each element of the accumulators, and
// the tiles into boxes. Boxes follows the Launch in the block. On each axis, position p stands for
// run p % runs of tile p / runs, and the last run of a tile may be short. Every entry folds the box
// of each position, in row-major order unless brcc has proved that the order changes nothing. It
// stores a partial result at that position of PartialsOut, or if `isLast`, the accumulators.
//
// `main` and `helper` run the body on each element of the box, so Launch::extent is the domain.
// `main` has an instance for each position, and needs run[0] == tile[0]. `helper` has a work-group
// for each: on each axis, group g takes position origin + g. `join` has an instance for each
// position, and its boxes lie in PartialsIn. The cost of these three entries is that of one
// element.
//
// An accumulator that an operator updates has no value if no term arrives. If that can happen there
// is a Vacancies buffer, with a 32-bit word for each accumulator, which the last launch sets to 1
// for those that lack a value in some tile. Its View is not used.

struct Boxes {
  uint32_t tile[kMaxRank];
  uint32_t run[kMaxRank];
  uint32_t runs[kMaxRank];
  uint32_t isLast;
  uint32_t unused;
};

// Note [Pushes]
// A kernel with vouts runs twice over the same range. The Cursors buffer holds one uint64_t for
// each task and vout, at [task * vouts + vout]. On a CPU, a task is `grain` instances, and a native
// call covers exactly one. On a GPU it is a work-group, counted in row-major order, and the range's
// first dimension is rounded up to gpuGroup[0].
//
// `helper` writes only the cursors: how often each task pushes. The runtime turns them into
// exclusive prefix sums. `main` then writes the outputs, and each task's pushes from index
// View::offset + cursor of the vout's buffer. Padding is left to the runtime. A driver need not
// round the two passes alike, so the forms that it compiles drop a push beyond the vout's View.

// Note [Reports]
// Kernels never make text. They append records to the Report buffer, which the runtime reads after
// the call. The buffer is an array of 32-bit words: a ReportHeader, room for kMostFaults faults,
// and then what is printed. Its View is not used.
//
// A record holds the number of its Site; the row-major number of the instance in Launch::extent,
// which is 0 in a reduction; and a number for each Piece but the last. All but the site take two
// words, the low one first. A narrow number is widened to one word, and its other word is ignored.
//
// An instance appends only its first fault, and only if it lowers `earliest`. So there are few,
// and the earliest instance's is among them.

struct ReportHeader {
  /// The least number of an instance that has faulted, saturated; at first UINT32_MAX.
  uint32_t earliest;
  /// These two count what did not fit as well.
  uint32_t faultCount;
  uint32_t printedWords;
  uint32_t hasDropped;
};

inline constexpr uint32_t kRecordHeadWords = 3;
/// Every fault has room for a number on each axis.
inline constexpr uint32_t kFaultWords = kRecordHeadWords + 2 * kMaxRank;
inline constexpr uint32_t kMostFaults = 1U << 14U;
inline constexpr uint32_t kFirstFaultWord = sizeof(ReportHeader) / sizeof(uint32_t);
inline constexpr uint32_t kFirstPrintedWord = kFirstFaultWord + kMostFaults * kFaultWords;
/// A printed record is kept if it starts within this many words, so it may end beyond them.
inline constexpr uint32_t kMostPrintedWords = 1U << 24U;

/// Text, and then a number.
struct Piece {
  const char* text;
  /// A format for snprintf that takes an int if it ends in 'c', and otherwise a double, a long long
  /// or an unsigned long long. Null in the last piece of a site, which has no number.
  const char* conversion;
  Scalar scalar;
};

inline constexpr uint32_t kNoStream = UINT32_MAX;

/// A call of printf, or a check.
struct Site {
  const char* file;
  uint32_t line;
  /// The parameter whose name and shape end the message, or kNoStream.
  uint32_t stream;
  uint32_t pieceCount;
  const Piece* pieces;
};

/// A reduce function is a Fold if it is a fold of terms, unless each term is the element itself:
/// then it runs as an operator, whose kind is Reduce.
enum class KernelKind : uint8_t { Map, Reduce, Push, Fold };

// Note [Digests]
// Names repeat between files, and addresses between plug-ins, so the runtime knows code by a hash
// of what it is. A kernel has the same digest in every file that includes it.
using Digest = uint64_t;

struct Module {
  /// The kVersion that brcc was built with. It stays the first member in every version.
  uint32_t version;
  Digest digest;
  const char* gpuSource;
  const char* lanesSource;
  /// Whether the driver may round division and square roots loosely.
  bool fastMath;
};

struct Kernel {
  /// Stays the first member in every version.
  const Module* module;
  const char* name;
  Digest digest;
  KernelKind kind;
  /// False if no result depends on an instance's position, so dense streams may be run as one row.
  bool usesPosition;
  /// Such a kernel is absent from the program on a device without cl_khr_fp64.
  bool usesDoubles;
  /// Likewise without cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics.
  bool usesLongAtomics;
  /// Whether it was compiled for checked mode.
  bool isChecked;
  uint32_t blockSize;
  uint32_t parameterCount;
  const Parameter* parameters;
  Entry main;
  Entry helper;
  /// Without sites, a kernel does not touch its Report buffer.
  uint32_t siteCount = 0;
  const Site* sites = nullptr;
  /// If not, its Report buffer may end at kFirstPrintedWord.
  bool prints = false;
  /// Of a Fold. See Note [Folds of terms].
  Entry join = {};
  /// Of a Fold with the parameters of an operator: the `main` that an operator would have. It
  /// applies the body in order, for streamScatterOp and streamGatherOp.
  Entry inOrder = {};
  /// Why a reduce function that is neither a fold of terms nor an operator cannot reduce. Its kind
  /// is Reduce, and it has a `main` only if it has the parameters of an operator.
  const char* refusal = nullptr;
  /// The cost of `main` without the arithmetic of indices, most of which a row shares. 0 if
  /// unknown.
  uint32_t work = 0;
};

/// Generated code calls this just before a module is unloaded, so that its deferred calls can run.
extern "C" __attribute__((visibility("default"))) void brook_retire_module(
    const Module* module) noexcept;

// Note [Vector math]
// Native code calls these functions of libbrook, where NAME is brook_math_FUNCTION_f32 or _f64:
//   extern "C" void NAME(T* result, const T* a, uint32_t count) for sin, cos, tan, asin, acos,
//     atan, their hyperbolic forms, exp, exp2, expm1, log, log2, log10, log1p, cbrt, erf, erfc,
//     lgamma and tgamma;
//   with a second operand, `const T* b`, for atan2, pow and fmod; and with a third for fma.
// The count is 1, 4, 8 or 16, and the pointers are aligned to T only. Results meet OpenCL's error
// bounds, and fmod and fma are exact.

}  // namespace brook::abi

#endif
