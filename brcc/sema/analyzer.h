// Checks a file's kernels and builds their typed trees.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

#include "sema/tree.h"
#include "support/diagnostics.h"
#include "support/kernel_source.h"
#include "support/signature.h"

namespace brcc::sema {

/// A value that is known when compiling: an enumerator or an integer template argument.
struct Constant {
  int64_t value;
  Scalar scalar;
  const Type* enumeration = nullptr;

  bool operator==(const Constant&) const = default;
};

/// A shared declaration that no kernel has used yet. See Analyzer::resolve.
struct Pending {
  const syntax::Item* item;

  bool operator==(const Pending&) const = default;
};

using Symbol =
    std::variant<const Type*, Constant, Function*, Template*, Overloads*, const Variable*, Pending>;

/// Nothing unless the symbol names kernels.
std::vector<Callee> calleesOf(const Symbol& symbol);
const syntax::Item& itemOf(Callee callee);
Symbol symbolOf(const TemplateArgument& argument);

/// The names inside a declaration. Those outside all are in Analyzer::names_.
struct Scope {
  const Scope* parent = nullptr;
  llvm::StringMap<Symbol> names = {};
  /// Null if it is the parent's.
  const Viewpoint* viewpoint = nullptr;
};

/// Holds what is known at file scope. Checker does the work inside declarations.
class Analyzer {
public:
  Analyzer(Program& program, const syntax::Unit& unit, Diagnostics& diagnostics);

  const std::vector<KernelSignature>& signatures() const { return signatures_; }
  /// The function behind each signature; null for a template.
  llvm::ArrayRef<const Function*> declaredFunctions() const { return declared_; }
  const std::vector<RecordSignature>& records() const { return records_; }

  /// Instantiates a template for host code, and says what the host sees of the instance.
  std::optional<std::pair<const Function*, KernelSignature>> instantiateForHost(
      llvm::StringRef name, llvm::ArrayRef<std::string> arguments, Location where);

private:
  friend class Checker;

  // declare_kernels.cpp
  void declareFunction(const syntax::Item& item);
  void declareTemplate(const syntax::Item& item);
  void addKernel(const std::string& name, Callee callee);
  /// One symbol for one or more kernels.
  Symbol symbolFor(llvm::StringRef name, std::vector<Callee> callees);
  void settleEntries(const Overloads& overloads);
  /// The template that host code or an explicit instantiation means by a name, or null.
  Template* templateNamed(llvm::StringRef name, Scope& scope);
  void instantiateExplicitly(const syntax::Item& item);

  // signatures.cpp
  void describeKernels();
  void describeRecords(const syntax::Unit& unit);
  /// `function` is null for a template, and for an instance `item` is its template's.
  KernelSignature describe(const syntax::Item& item, const Function* function) const;

  // analyzer.cpp
  void declareShared(const syntax::Item& item);
  /// The outermost scope of a declaration.
  Scope& scopeOf(const syntax::Item& item);
  void checkCalls();
  unsigned checkCallsFrom(const Function& function, std::vector<const Function*>& path);

  /// Checks a shared declaration when it is first used, since only then is a fault in it ours.
  void resolve(const syntax::Item& item);
  /// The scope of an instance. Nothing after an error.
  std::optional<Scope> bind(const Template& pattern, const std::vector<TemplateArgument>& arguments,
                            Location where);
  /// Null after an error.
  Function* instantiate(Template& pattern, const std::vector<TemplateArgument>& arguments,
                        Location where);

  template <typename... Arguments>
  void report(Location where, Diag diag, Arguments&&... arguments) {
    if (!isQuiet_) diagnostics_.report(where, diag, std::forward<Arguments>(arguments)...);
  }

  Program& program_;
  const KernelSource& source_;
  Diagnostics& diagnostics_;
  /// All that is declared outside kernels, by its full name.
  llvm::StringMap<Symbol> names_;
  /// The unqualified names of all kernels.
  llvm::StringSet<> kernelWords_;
  std::map<const syntax::Item*, Scope> itemScopes_;
  /// The scopes of structs and the viewpoints after a `using`, which outlive their checkers.
  std::deque<Scope> structScopes_;
  std::deque<Viewpoint> viewpoints_;
  /// Each declaration of a kernel, explicit instantiations apart.
  std::vector<std::pair<const syntax::Item*, Callee>> kernels_;
  /// The kernels that would be entries if they were not overloaded.
  std::set<Callee> demoted_;
  std::vector<KernelSignature> signatures_;
  std::vector<const Function*> declared_;
  std::vector<RecordSignature> records_;
  std::vector<Function*> definitions_;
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
  /// By the space of their struct.
  llvm::StringMap<std::vector<const syntax::Item*>> constructorItems_;
  /// For each struct that has a constructor of the user's.
  struct Constructors {
    llvm::ArrayRef<const syntax::Item*> items;
    /// Those whose parameters kernels can give. They are checked when one is first needed.
    std::optional<std::vector<Callee>> usable = std::nullopt;
    /// Why there are more.
    std::optional<Obstacle> obstacle = std::nullopt;
  };
  std::map<const Type*, Constructors> constructors_;
  unsigned instantiationDepth_ = 0;
  unsigned resolutionDepth_ = 0;
  bool isQuiet_ = false;

  /// While one lives, nothing is reported. What is resolved meanwhile becomes pending again, so a
  /// fault in it is still reported if a kernel comes to use it.
  class Trial {
  public:
    explicit Trial(Analyzer& analyzer)
        : quiet_(analyzer.isQuiet_, true),
          names_(analyzer.names_),
          constructors_(analyzer.constructors_),
          resolved_(analyzer.resolved_) {}

  private:
    llvm::SaveAndRestore<bool> quiet_;
    llvm::SaveAndRestore<llvm::StringMap<Symbol>> names_;
    llvm::SaveAndRestore<std::map<const Type*, Constructors>> constructors_;
    llvm::SaveAndRestore<llvm::DenseMap<const syntax::Item*, const Type*>> resolved_;
  };
};

/// The name of a function with its template arguments: "square<float2>".
std::string displayName(const Function& function);
std::string spell(const TemplateArgument& argument);

}  // namespace brcc::sema
