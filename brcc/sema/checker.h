// Checks one declaration. Its methods are spread over the check_*.cpp files by topic.
#pragma once

#include "sema/analyzer.h"
#include "sema/arguments.h"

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
  void signature(Function& function, const syntax::Item& item);
  static Role roleOf(const syntax::Declaration& parameter);

  // check_names.cpp
  /// A variable cannot be called or be a type, so for those uses it hides nothing.
  enum class Sought : uint8_t { Anything, NoValue };
  /// An ambiguous name is reported, and gives the error type.
  std::optional<Symbol> lookUp(const syntax::Name& name, Sought sought = Sought::Anything);
  const Type* namedType(const syntax::Name& name);

  // check_statements.cpp
  void body(Function& function, const syntax::Function& syntax);

  // check_templates.cpp
  std::optional<TemplateArgument> templateArgument(const syntax::Expr& argument);
  /// Completes `given` from the types of a call's arguments, and instantiates. Null after an error.
  Function* deduce(Template& pattern, llvm::ArrayRef<const syntax::Expr*> given,
                   llvm::ArrayRef<const Type*> argumentTypes, Location where);

private:
  using Exprs = std::vector<const Expr*>;
  using SyntaxExprs = llvm::ArrayRef<const syntax::Expr*>;

  template <typename... Arguments>
  const Expr* error(Location where, Diag diag, Arguments&&... arguments) {
    analyzer_.report(where, diag, std::forward<Arguments>(arguments)...);
    return invalid();
  }

  // check_names.cpp
  /// What the place of a name asks for.
  enum class Use : uint8_t { Type, Value, Call };
  const Viewpoint& viewpoint() const;
  std::optional<Symbol> lookUpOutside(const syntax::Name& name, const Viewpoint& from,
                                      Sought sought);
  /// The entry of a table of full names that a name means here, or null.
  template <typename Value>
  const Value* findIn(const llvm::StringMap<Value>& table, llvm::StringRef name) const {
    const Namespaces::Found found = analyzer_.source_.namespaces.find(
        name, viewpoint(), [&](llvm::StringRef full) { return table.contains(full); });
    return found.names.empty() ? nullptr : &table.find(found.names.front())->second;
  }
  void addImport(const Import& import);
  void declare(const syntax::Name& name, Symbol symbol);
  const Expr* undeclared(const syntax::Name& name, Use use);
  const Expr* hostsName(const syntax::Name& name, const HostName& host, Use use);
  std::string adviseOnQualifiedName(llvm::StringRef name);
  std::string suggestName(llvm::StringRef name, Use use);

  // check_enums.cpp
  const Type* enumeration(const syntax::Declaration& declaration);
  std::vector<Constant> enumerators(const syntax::TypeSpecifier& specifier, const Type* fixed);

  // check_structs.cpp
  const Type* record(const syntax::Declaration& declaration);
  uint32_t alignment(SyntaxExprs operands);
  /// In full, unless it lies in a kernel. It may be empty.
  std::string nameOfDefinedType(const syntax::Declaration& declaration) const;

  // check_constructors.cpp
  void attachConstructors(const Type* type);
  bool hasDefaultConstructor(const Type* type) const;
  std::vector<Callee> usableConstructors(const Type* type);
  /// Null if the struct is to be filled member by member.
  const Expr* construct(const Type* type, SyntaxExprs operands, Location where);
  /// The one constructor that makes the type from this value alone, or null.
  Function* convertingConstructor(const Expr* from, const Type* type, bool isExplicit);
  const Expr* runConstructor(Function& constructor, std::vector<Argument> arguments,
                             Location where);
  const Expr* constantOf(const Function& constructor, const Exprs& arguments);
  void constructorBody(Function& constructor);
  /// Declares each member as a variable, and gives the struct that they make.
  const Expr* declareMembers(const Function& constructor, Scope& members,
                             std::vector<const Stmt*>* into);

  // check_declarations.cpp
  const Type* specifier(const syntax::Declaration& declaration);
  /// Also takes off the brackets of `auto x{1}`.
  const Type* deducedType(const syntax::Declaration& declaration, syntax::Declarator& declarator);
  void addStatements(const Variable& variable, std::vector<const Stmt*>* into);
  const Type* declaredType(const Type* base, const syntax::Declarator& declarator);
  const Variable* variable(const syntax::Declaration& declaration, const Type* base,
                           const syntax::Declarator& declarator);
  uint32_t countItems(const syntax::Expr& initializer, const Type* element);
  void define(Variable& variable, const Expr* initial);
  const Variable* parameter(const syntax::Declaration& declaration, bool mayHaveDefault);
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
  const Expr* requireNumeric(const Expr* checked, Location where, llvm::StringRef user);
  const Expr* name(const syntax::Expr& expr);
  const Expr* use(const Variable& variable, Location where);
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
  /// Null if no kernel has the name, or if the call is meant for the built-in that has it too.
  const Expr* callByName(const syntax::Expr& expr, std::vector<Callee> candidates);
  /// Nothing after an error.
  std::optional<std::vector<Argument>> arguments(SyntaxExprs operands);
  /// Adds the kernels of a name that stand beside the types of the arguments.
  void addAssociated(const syntax::Name& name, llvm::ArrayRef<Argument> arguments,
                     std::vector<Callee>& candidates);
  const Expr* kernelCall(Callee callee, SyntaxExprs templateArguments,
                         llvm::ArrayRef<Argument> arguments, Location where);
  const Expr* argument(const Function& callee, size_t position, const Expr* given);
  const Expr* methodCall(const syntax::Expr& expr);

  // check_templates.cpp
  std::optional<std::vector<TemplateArgument>> deduceArguments(
      const Template& pattern, SyntaxExprs given, llvm::ArrayRef<const Type*> argumentTypes,
      Location where);

  // check_overloads.cpp
  /// The candidates that take the arguments, and than which no other is better.
  std::vector<Match> bestOf(llvm::ArrayRef<Callee> candidates, SyntaxExprs templateArguments,
                            llvm::ArrayRef<Argument> arguments, Fit worst);
  std::optional<Match> match(Callee callee, SyntaxExprs templateArguments,
                             llvm::ArrayRef<Argument> arguments, Fit worst);
  Fit fit(const Variable& parameter, const Argument& argument, Fit worst);
  /// Calls the one best candidate, or says why there is none.
  const Expr* callBest(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                       llvm::ArrayRef<Match> best, SyntaxExprs templateArguments,
                       llvm::ArrayRef<Argument> arguments);
  const Expr* refuseCall(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                         llvm::ArrayRef<Match> best, llvm::ArrayRef<Argument> arguments);

  // check_operators.cpp
  void checkOperator(const Function& function);
  /// A call of the user's operator. Null if the built-in one applies, or gives the error.
  const Expr* userOperator(llvm::StringRef symbol, const Exprs& operands, Location where,
                           bool isOptional = false);
  const Expr* userBinary(Operator op, const Expr* left, const Expr* right, Location where);
  const Expr* refuseOperator(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                             llvm::ArrayRef<Argument> arguments);

  // check_gathers.cpp
  const Expr* gatherBuiltin(Builtin builtin, const syntax::Expr& expr);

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

bool isOperator(llvm::StringRef name);

/// With its enum's tag, as in "Kind::Air", and without it unless the enum is scoped.
std::vector<std::string> namesOfEnumerator(const syntax::TypeSpecifier& specifier,
                                           const syntax::Enumerator& enumerator);

/// How many arguments a built-in takes, or nothing if none has the name.
std::optional<unsigned> arityOfBuiltin(llvm::StringRef name);
llvm::ArrayRef<llvm::StringRef> builtinNames();

}  // namespace brcc::sema
