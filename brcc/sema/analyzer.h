// Checks a file's kernels and builds their typed trees.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include "sema/tree.h"
#include "support/diagnostics.h"
#include "support/kernel_source.h"
#include "support/signature.h"

namespace brcc::sema {

/// A value that is known when compiling: an enumerator or an integer template argument.
struct Constant {
  int64_t value;
  Scalar scalar;
};

/// A shared declaration that no kernel has used yet. See Analyzer::resolve.
struct Pending {
  const syntax::Item* item;
};

using Symbol = std::variant<const Type*, Constant, Function*, Template*, const Variable*, Pending>;

struct Scope {
  const Scope* parent = nullptr;
  llvm::StringMap<Symbol> names;
};

/// Holds what is known at file scope. Checker does the work inside declarations.
class Analyzer {
public:
  Analyzer(Program& program, const syntax::Unit& unit, const llvm::StringMap<HostName>& hostNames,
           Diagnostics& diagnostics);

  const std::vector<KernelSignature>& signatures() const { return signatures_; }
  /// The function behind each signature; null for a template.
  llvm::ArrayRef<const Function*> declaredFunctions() const { return declared_; }
  const std::vector<RecordSignature>& records() const { return records_; }

  /// Instantiates a template for host code, and says what the host sees of the instance.
  std::optional<std::pair<const Function*, KernelSignature>> instantiateForHost(
      llvm::StringRef name, llvm::ArrayRef<std::string> arguments, Location where);

private:
  friend class Checker;

  void declareShared(const syntax::Item& item);
  void declareFunction(const syntax::Item& item);
  void declareTemplate(const syntax::Item& item);
  void instantiateExplicitly(const syntax::Item& item);
  void describeRecords(const syntax::Unit& unit);
  void addSignature(const syntax::Item& item, const Function* function);
  void checkCalls();
  unsigned checkCallsFrom(const Function& function, std::vector<const Function*>& path);

  /// Checks a shared declaration when it is first used, since only then is a fault in it ours.
  void resolve(const syntax::Item& item);
  /// Null after an error.
  Function* instantiate(Template& pattern, const std::vector<TemplateArgument>& arguments,
                        Location where);

  template <typename... Arguments>
  void report(Location where, Diag diag, Arguments&&... arguments) {
    if (!isQuiet_) diagnostics_.report(where, diag, std::forward<Arguments>(arguments)...);
  }

  Program& program_;
  const llvm::StringMap<HostName>& hostNames_;
  const llvm::StringMap<Obstacle>& obstacles_;
  Diagnostics& diagnostics_;
  Scope fileScope_;
  std::vector<KernelSignature> signatures_;
  std::vector<const Function*> declared_;
  std::vector<RecordSignature> records_;
  std::vector<std::pair<Function*, const syntax::Function*>> definitions_;
  /// The struct that each resolved shared declaration defines.
  llvm::DenseMap<const syntax::Item*, const Type*> resolved_;
  /// The longest chain of calls below each function whose calls are checked.
  llvm::DenseMap<const Function*, unsigned> callDepths_;
  llvm::DenseSet<const Function*> defined_;
  /// For each struct that has a default member initialiser, at any depth.
  struct Defaults {
    /// Where the struct is declared.
    Scope* scope;
    /// One for each member; null where it has none.
    std::vector<const syntax::Expr*> members;
  };
  llvm::DenseMap<const Type*, Defaults> defaults_;
  unsigned instantiationDepth_ = 0;
  unsigned resolutionDepth_ = 0;
  bool isQuiet_ = false;

  /// While one lives, nothing is reported. What is resolved meanwhile becomes pending again, so a
  /// fault in it is still reported if a kernel comes to use it.
  class Trial {
  public:
    explicit Trial(Analyzer& analyzer)
        : quiet_(analyzer.isQuiet_, true),
          names_(analyzer.fileScope_.names),
          resolved_(analyzer.resolved_) {}

  private:
    llvm::SaveAndRestore<bool> quiet_;
    llvm::SaveAndRestore<llvm::StringMap<Symbol>> names_;
    llvm::SaveAndRestore<llvm::DenseMap<const syntax::Item*, const Type*>> resolved_;
  };
};

/// The name of a function with its template arguments: "square<float2>".
std::string displayName(const Function& function);

}  // namespace brcc::sema
