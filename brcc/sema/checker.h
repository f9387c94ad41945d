// Checks one declaration. Its methods are spread over the check_*.cpp files by topic.
#pragma once

#include "sema/analyzer.h"

namespace brcc::sema {

class Checker {
public:
  Checker(Analyzer& analyzer, Scope& scope)
      : analyzer_(analyzer),
        program_(analyzer.program_),
        types_(analyzer.program_.types),
        scope_(&scope) {}

  // check_declarations.cpp
  /// Declares the names in the current scope, and returns the type of the specifier.
  const Type* declaration(const syntax::Declaration& declaration, std::vector<const Stmt*>* into);
  void signature(Function& function, const syntax::Function& syntax);
  static Role roleOf(const syntax::Declaration& parameter);

  // check_names.cpp
  std::optional<Symbol> lookUp(llvm::StringRef name) { return lookUpFrom(scope_, name); }
  const Type* namedType(const syntax::Name& name);

  // check_statements.cpp
  void body(Function& function, const syntax::Function& syntax);

  // check_calls.cpp
  std::optional<TemplateArgument> templateArgument(const syntax::Expr& argument);
  /// Completes `given` from the types of a call's arguments, and instantiates. Null after an error.
  Function* deduce(Template& pattern, llvm::ArrayRef<const syntax::Expr*> given,
                   llvm::ArrayRef<const Type*> argumentTypes, Location where);

private:
  using Exprs = std::vector<const Expr*>;

  template <typename... Arguments>
  const Expr* error(Location where, Diag diag, Arguments&&... arguments) {
    analyzer_.report(where, diag, std::forward<Arguments>(arguments)...);
    return invalid();
  }

  // check_names.cpp
  /// What the place of a name asks for.
  enum class Use : uint8_t { Type, Value, Call };
  std::optional<Symbol> lookUpFrom(const Scope* scope, llvm::StringRef name,
                                   bool skipsVariables = false);
  void declare(const syntax::Name& name, Symbol symbol);
  const Expr* undeclared(const syntax::Name& name, Use use);
  const Expr* hostsName(const syntax::Name& name, const HostName& host, Use use);
  std::string adviseOnQualifiedName(llvm::StringRef name);
  std::string suggestName(llvm::StringRef name, Use use);

  // check_enums.cpp
  const Type* enumeration(const syntax::Declaration& declaration);
  std::vector<Constant> enumerators(const syntax::TypeSpecifier& specifier, const Type* fixed);

  // check_declarations.cpp
  const Type* specifier(const syntax::Declaration& declaration);
  const Type* record(const syntax::Declaration& declaration);
  const Type* declaredType(const Type* base, const syntax::Declarator& declarator);
  const Variable* variable(const syntax::Declaration& declaration, const Type* base,
                           const syntax::Declarator& declarator);
  uint32_t countItems(const syntax::Expr& initializer, const Type* element);
  void define(Variable& variable, const Expr* initial);
  const Variable* parameter(const syntax::Declaration& declaration);
  void checkReduce(const Function& function);
  void attribute(Function& function, const syntax::Expr& attribute);
  std::optional<int64_t> constantInteger(const syntax::Expr& expr, llvm::StringRef what);
  std::optional<uint32_t> size(const syntax::Expr& expr, llvm::StringRef what, uint64_t most);

  // check_initializers.cpp
  const Expr* initializer(const syntax::Expr& syntax, const Type* type);
  const Expr* initializeFrom(llvm::ArrayRef<const syntax::Expr*>& items, const Type* type);
  const Expr* fillFrom(llvm::ArrayRef<const syntax::Expr*>& items, const Type* type,
                       Location where);
  const Expr* constructor(const syntax::Expr& call, const Type* type);
  const Expr* checkedOnce(const syntax::Expr& item);
  const Expr* characters(const syntax::Expr& string, const Type* type);
  bool hasDefaults(const Type* type) const;
  const Expr* defaultOf(const Type* type, size_t part, Location where);
  /// A use of a new table that has no name in any scope.
  const Expr* unnamedTable(llvm::StringRef name, const Expr* initial);

  // check_statements.cpp
  const Stmt* statement(const syntax::Stmt& stmt);
  Stmt* block(llvm::ArrayRef<const syntax::Stmt*> statements, Location location);
  const Expr* discarded(const syntax::Expr& expr);
  const Stmt* loop(const syntax::Stmt& stmt);
  const Stmt* switchStatement(const syntax::Stmt& stmt);
  const Stmt* returnStatement(const syntax::Stmt& stmt);
  Stmt* makeStmt(Stmt::Kind kind, Location location, const Expr* value = nullptr);

  // check_expressions.cpp
  /// Anything, a whole gather included. Most callers want `value`.
  const Expr* expression(const syntax::Expr& expr);
  const Expr* value(const syntax::Expr& expr);
  const Expr* numeric(const syntax::Expr& expr, llvm::StringRef user);
  const Expr* name(const syntax::Expr& expr);
  const Expr* indexOf(const syntax::Expr& expr);
  const Expr* member(const syntax::Expr& expr);
  const Expr* subscripts(const syntax::Expr& expr);
  const Expr* element(const Expr* stream, llvm::ArrayRef<const syntax::Expr*>& indices);
  const Expr* index(const Expr* base, const syntax::Expr& subscript);
  const Expr* unary(const syntax::Expr& expr);
  const Expr* operation(const syntax::Expr& expr);
  const Expr* comma(const syntax::Expr& expr);
  const Expr* binary(Operator op, const Expr* left, const Expr* right, Location where);
  const Expr* conditional(const syntax::Expr& expr);
  const Expr* assignment(const syntax::Expr& expr);
  bool requireAssignable(const Expr& place);

  // check_conversions.cpp
  Expr* make(Expr::Kind kind, Location location, const Type* type, Exprs operands = {});
  const Expr* invalid() { return make(Expr::Kind::Invalid, {}, types_.error()); }
  const Expr* integer(int64_t value, Scalar scalar, Location location);
  const Expr* convert(const Expr* expr, const Type* type, bool isExplicit = false);
  const Expr* asDouble(const Expr* flexible);
  const Expr* asFloat(const Expr* flexible);
  /// Whether what runs only if `test` has that truth can run at all.
  bool mayRunIf(const Expr& test, bool truth) const;
  const Expr* condition(const syntax::Expr& expr);
  /// Converts numeric operands to their greatest width and to `scalar`.
  const Type* unify(llvm::MutableArrayRef<const Expr*> operands, Scalar scalar);

  // check_calls.cpp
  const Expr* call(const syntax::Expr& expr);
  const Expr* kernelCall(const syntax::Expr& expr, const Function& callee, Exprs arguments);
  const Expr* argument(const Function& callee, size_t position, const Expr* given);

  // check_scan_steps.cpp
  /// Null if the name is not that of a step.
  const Expr* scanStep(const syntax::Expr& expr);

  // check_builtins.cpp
  /// Null if no built-in has the name.
  const Expr* builtinCall(const syntax::Expr& expr);
  const Expr* builtinWith(Builtin builtin, const syntax::Expr& expr, Exprs arguments);
  const Type* atomicType(Builtin builtin, const syntax::Expr& expr, Exprs& arguments);
  const Expr* numericLimit(const syntax::Expr& expr, llvm::StringRef typeName,
                           llvm::StringRef member);
  const Expr* bitcast(const syntax::Expr& expr, const Type* type);

  // check_printf.cpp
  const Expr* printCall(const syntax::Expr& expr);
  const Expr* assertion(const syntax::Expr& expr);
  const Expr* sincosInto(const syntax::Expr& expr);
  std::optional<std::string> printedString(const syntax::Expr& call, size_t position);
  const Expr* printedNumber(const syntax::Expr& argument, const Conversion& conversion);

  Analyzer& analyzer_;
  Program& program_;
  TypeTable& types_;
  Scope* scope_;
  /// Null at file scope.
  Function* function_ = nullptr;
  unsigned loopDepth_ = 0;
  unsigned switchDepth_ = 0;
  /// False under a constant condition that fails, where dividing by 0 is no mistake.
  bool mayRun_ = true;
  llvm::DenseMap<const syntax::Expr*, const Expr*> checkedItems_;
};

/// Whether the host can call a kernel that is declared so.
bool isEntry(const syntax::Function& syntax);

/// The tag of the struct or enum that is defined, or else its first typedef. It may be empty.
std::string nameOfDefinedType(const syntax::Declaration& declaration);

/// With its enum's tag, as in "Kind::Air", and without it unless the enum is scoped.
std::vector<std::string> namesOfEnumerator(const syntax::TypeSpecifier& specifier,
                                           const syntax::Enumerator& enumerator);

/// How many arguments a built-in takes, or nothing if none has the name.
std::optional<unsigned> arityOfBuiltin(llvm::StringRef name);
llvm::ArrayRef<llvm::StringRef> builtinNames();

}  // namespace brcc::sema
