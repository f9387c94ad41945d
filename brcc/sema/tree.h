// Checked kernels: names are resolved, templates are instantiated, and every conversion is a node.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <deque>
#include <optional>
#include <variant>

#include "sema/format.h"
#include "sema/type.h"
#include "support/location.h"
#include "syntax/ast.h"

namespace brcc::sema {

using brook::abi::Role;
using syntax::Operator;

struct Expr;
struct Function;

enum class Builtin : uint8_t {
#define BUILTIN(name, spelling, arity, rule) name,
#include "sema/builtins.def"
#undef BUILTIN
};

bool isAtomic(Builtin builtin);

inline bool writesSecondArgument(Builtin builtin) {
  return builtin == Builtin::Modf || builtin == Builtin::Frexp || builtin == Builtin::Sincos;
}

/// One number of a value that is known when compiling. Its type says which member holds it, and
/// the other is 0.
struct Number {
  int64_t integer = 0;
  double real = 0;
};

struct Variable {
  enum class Storage : uint8_t {
    Local,
    Parameter,
    /// One for the work-group. As a parameter, it refers to the caller's array.
    Shared,
    /// A `const` at file scope or a constant array in a kernel.
    Table,
  };

  std::string name;
  Location location;
  /// Of one element, for a stream of any kind.
  const Type* type = nullptr;
  Storage storage = Storage::Local;
  Role role = Role::Constant;
  bool isConst = false;
  /// Whether host code sees it too, so that it must have the value that C++ gives it.
  bool isAtFileScope = false;
  /// One for each bracket of a gather or a scatter; 0 where no size is given.
  std::vector<uint64_t> sizes;
  /// The N of `vout[N]`, or 0 if there is no bound.
  uint32_t pushBound = 0;
  const Expr* initializer = nullptr;
  /// The numbers of a `const` whose value is known, in the order of their offsets.
  std::vector<Number> known;

  bool isIndexed() const { return role == Role::Gather || role == Role::Scatter; }
  /// Whether a call copies the parameter back to its argument.
  bool isCopiedOut() const {
    return role == Role::Output || role == Role::Accumulator || role == Role::Vout;
  }
};

struct Expr {
  enum class Kind : uint8_t {
    Invalid,
    Integer,      // integer
    Floating,     // floating, and `single` for a float
    Variable,     // variable
    Element,      // variable, a gather or a scatter; operands: its coordinates, x first
    Member,       // operand; member: its index
    Index,        // operands: an array or a vector, and an integer
    Swizzle,      // operand; components
    Convert,      // operand; to another scalar type, another width, or both
    Bitcast,      // operand
    Construct,    // operands, whose components fill the value in order; zeros follow
    Unary,        // op, operand
    Binary,       // op, operands of one type, but for the count of a shift
    Logical,      // op, two bools; the second is evaluated only if needed
    Conditional,  // a bool, then two values, of which one is evaluated
    Select,       // a bool vector, then two vectors
    Assign,       // a place, then its new value, which may contain OldValue
    Exchange,     // like Assign, but gives the old value
    OldValue,     // what the place of the enclosing assignment holds
    Comma,        // operands
    Call,         // function, operands
    Builtin,      // builtin, operands; for printf, pieces that take the operands' components
    IndexOf,      // variable
  };

  /// What a Call does with a reduce function. Only the library's scans ask for the last two.
  enum class Purpose : uint8_t {
    Run,
    /// Sets the accumulator to the fold of this one element. An operator leaves it as it is.
    Begin,
    /// Both operands are results of the function. Joins the input onto the accumulator.
    Join,
  };

  Kind kind = Kind::Invalid;
  Purpose purpose = Purpose::Run;
  Location location;
  const Type* type = nullptr;
  std::vector<const Expr*> operands;

  Operator op = Operator::Add;
  Builtin builtin = Builtin::Abs;
  const Variable* variable = nullptr;
  const Function* function = nullptr;
  unsigned member = 0;
  std::vector<unsigned> components;
  std::vector<Piece> pieces;
  /// Sign-extended if the type is signed.
  uint64_t integer = 0;
  /// Both are rounded straight from the digits.
  double floating = 0;
  float single = 0;
  /// Made of unsuffixed literals and integers alone: a float, unless it meets a double.
  bool isFlexible = false;
  /// Of an enumerator, which is otherwise a plain integer. Overloads and `auto` go by it.
  const Type* enumeration = nullptr;

  bool isError() const { return type->isError(); }
};

struct Stmt {
  enum class Kind : uint8_t {
    Block,       // children
    Declare,     // variable, which starts as zeros
    Initialize,  // variable, which has an initialiser
    Expression,  // value
    If,          // value, children: then and perhaps else
    Loop,        // value, step (either may be null), children: body
    Switch,      // value, children: statements with Case labels between them
    Case,        // value, or null for `default`
    Break,
    Continue,
    Return,  // value, or null
    Discard,
  };

  Kind kind = Kind::Block;
  Location location;
  const Expr* value = nullptr;
  std::vector<const Stmt*> children;
  const Expr* step = nullptr;
  const Variable* variable = nullptr;
  /// For a loop: whether the condition comes after the body.
  bool testsLast = false;
  /// The closing brace of a Block that has one.
  Location end = {};
};

struct Template;
struct Overloads;

/// A type, an integer, or a kernel, which may itself be a template or overloaded.
using TemplateArgument = std::variant<const Type*, int64_t, Function*, Template*, Overloads*>;

struct Function {
  /// In full: "sim::step".
  std::string name;
  Location location;
  const syntax::Item* item = nullptr;
  const Type* returnType = nullptr;
  std::vector<const Variable*> parameters;
  std::vector<TemplateArgument> templateArguments;
  std::optional<std::array<uint32_t, 3>> groupSize;
  bool isReduce = false;
  bool isOperator = false;
  /// Whether the host can call it, so that it gets entry points.
  bool isEntry = false;
  /// Whether the body itself asks for the position of its instance.
  bool usesPosition = false;
  /// Whether the body itself calls printf.
  bool prints = false;
  /// Whether the body itself has an assertion.
  bool asserts = false;
  /// Null if this file has only a prototype.
  const Stmt* body = nullptr;
  /// The Call expressions in the body.
  std::vector<const Expr*> calls;
};

/// The variable that a place is part of, or null if the expression is not a place.
const Variable* rootOf(const Expr& place);

/// Whether `holds` is true of a function, or of one that it calls directly or through others.
bool reaches(const Function& function, llvm::function_ref<bool(const Function&)> holds);

struct Template {
  std::string name;
  const syntax::Item* item;
  /// Whether the host can call its instances.
  bool isEntry;
  std::map<std::vector<TemplateArgument>, Function*> instances;
};

using Callee = std::variant<Function*, Template*>;

/// What a name of several kernels stands for.
struct Overloads {
  std::string name;
  std::vector<Callee> members;
};

/// Owns the nodes.
struct Program {
  /// Whether NDEBUG is defined.
  bool dropsAssertions = false;
  TypeTable types;
  std::deque<Function> functions;
  std::deque<Template> templates;
  std::map<std::vector<Callee>, Overloads> overloads;
  std::deque<Variable> variables;
  std::deque<Stmt> statements;
  std::deque<Expr> expressions;
};

}  // namespace brcc::sema
