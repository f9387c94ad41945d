// The kernel half of the compiler behind one interface: parse, check, lower, optimise and print.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/diagnostics.h"
#include "support/kernel_source.h"
#include "support/signature.h"
#include "support/tasks.h"

namespace brcc {

class Memo;
class PassLog;
namespace sema {
struct Program;
}

/// As a level, the one that a program would use on this machine.
inline constexpr llvm::StringLiteral kNativeLevel = "native";

struct KernelOptions {
  /// Whether a multiply and an add in one expression become one operation.
  bool fuseMultiplyAdd = true;
  bool fastMath = false;
  /// Whether zero times anything is zero, an infinity and NaN included.
  bool shaderMath = false;
  /// The instruction-set levels that get machine code. All of them, if not given.
  std::optional<std::vector<std::string>> levels;
  /// Whether an index out of range, or a push past its bound, is reported to the host.
  bool checksBounds = false;
  /// For --print-after and --time-passes, or null.
  PassLog* passLog = nullptr;
  /// Whether each entry also gets machine code for a debugger. See Note [Debugging] in brook/abi.h.
  bool isDebuggable = false;

  /// Null to do all on the calling thread.
  Workers* workers = nullptr;
  /// For machine code, or null. See Note [Batches].
  const Memo* memo = nullptr;
  /// If not empty, the descriptors lie in this namespace, and other objects can use them.
  std::string sharedScope = {};

  /// What `levels` comes to, in the order of `levelNames`.
  std::vector<llvm::StringRef> chosenLevels() const;
  /// Only such code may depend on what was compiled before, since it is not shipped.
  bool isForThisMachine() const { return levels && llvm::is_contained(*levels, kNativeLevel); }
};

/// What KernelOptions::levels may hold.
std::vector<llvm::StringRef> levelNames();

enum class Listing : uint8_t {
  Ast,
  /// The IR of each entry point, for GPUs and then in lanes.
  Ir,
  /// Both forms of OpenCL C, the GPU form first.
  OpenCl,
  Assembly,
};

class KernelUnit {
public:
  /// Parses and checks. After errors, the declarations that were sound still have signatures.
  KernelUnit(const KernelSource& source, KernelOptions options, Diagnostics& diagnostics);
  ~KernelUnit();

  /// Every kernel declaration in source order. An explicit instantiation appears as an instance.
  std::vector<KernelSignature> signatures() const;
  std::vector<RecordSignature> records() const;
  /// The typed trees, less what had errors.
  const sema::Program& program() const;

  /// Adds an instance of a template for host code. Each argument is a type, an integer or the name
  /// of a kernel, spelt as in a kernel: "float4", "unsigned int", "Parcel", "64", "before".
  std::optional<KernelSignature> instantiate(llvm::StringRef name,
                                             llvm::ArrayRef<std::string> arguments, Location where);

  /// From now on, only the instances that `instantiate` adds get code.
  void dropEntries();

  /// Notes that host code calls a reduce function or an instance of one, so that it must be able to
  /// reduce. The error comes from whichever of the functions below is called.
  void requireReduction(const KernelSignature& kernel, Location where);

  // The rest needs a unit without errors, and may report more.

  /// Reports the errors that only lowering finds, without generating code.
  void check();
  std::string list(Listing listing);
  /// Has the workers begin what `generateDescriptors` needs. No instance may be added afterwards.
  void startGenerating();
  /// C++ for file scope, after `#include <brook/abi.h>` and before any of the user's macros: the
  /// machine code, the OpenCL C and the descriptors. Its names are internal and derive from the
  /// kernels' text, so several such texts can share a translation unit or a program.
  std::string generateDescriptors();
  /// The same for another object, in a unit with a shared scope. No kernel's body shows in it.
  std::string declareDescriptors() const;
  /// Of a kernel that has a descriptor, once they have been generated.
  brook::abi::Digest digestOf(const KernelSignature& kernel) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brcc
