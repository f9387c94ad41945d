// Kernels as they were written: names are not resolved and nothing has a type yet.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "support/kernel_source.h"
#include "support/location.h"

namespace brcc::syntax {

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  LogicalAnd,
  LogicalOr,
  Plus,
  Negate,
  BitNot,
  LogicalNot,
};

llvm::StringRef spell(Operator op);

struct Expr {
  enum class Kind : uint8_t {
    Number,          // text
    Character,       // text, with its quotes
    String,          // text: adjacent literals, each with its quotes
    Name,            // text, which keeps its qualifiers: "Kind::Air"
    TypeName,        // text; only as a template argument or under SizeOf
    IndexOf,         // text
    SizeOf,          // operand
    Member,          // operand . text
    Subscript,       // operand [ operand ]
    Call,            // text < templateArguments > ( operands ); constructors too.
                     // The text is empty in `float2 z(1, 2)`, where the declaration has the type
    Cast,            // ( text ) operand, which may be a List
    Unary,           // op operand
    Binary,          // operand op operand
    Conditional,     // operand ? operand : operand
    Assign,          // operand = operand
    CompoundAssign,  // operand op= operand
    PreIncrement,    // op is Add or Subtract
    PostIncrement,   // likewise
    Comma,           // operand , operand
    List,            // { operands }
  };

  Kind kind;
  Location location;
  std::string text;
  std::vector<const Expr*> operands;
  Operator op = Operator::Add;
  std::vector<const Expr*> templateArguments;
  /// The length of the longest path to a leaf. The parser bounds it, so recursion is safe.
  unsigned depth = 1;
  bool isParenthesized = false;
};

struct Name {
  std::string text;
  Location location;
};

struct Declarator {
  Name name;
  /// One for each pair of brackets; null where they are empty.
  std::vector<const Expr*> dimensions;
  bool isStream = false;
  const Expr* initializer = nullptr;
};

struct Qualifiers {
  bool isConst = false;
  bool isStatic = false;
  bool isShared = false;
  bool isKernel = false;
  bool isReduce = false;
  bool isOut = false;
  bool isIter = false;
  bool isVout = false;
  /// The N of `vout[N]`.
  const Expr* pushBound = nullptr;
};

struct Declaration;

struct Enumerator {
  Name name;
  const Expr* value;
};

struct TypeSpecifier {
  enum class Kind : uint8_t { Named, Struct, Enum };

  Kind kind = Kind::Named;
  /// For a definition, its tag, which may be empty. Types of several words have one name: "uint4".
  Name name;
  std::vector<const Declaration*> members;
  std::vector<Enumerator> enumerators;
  /// Of an enum: the type after the colon, if any, and whether it is an `enum class`.
  Name underlying = {};
  bool isScoped = false;
};

/// Variables, members or typedefs that share one type specifier. A parameter has one declarator.
struct Declaration {
  Qualifiers qualifiers;
  bool isTypedef = false;
  TypeSpecifier type;
  std::vector<Declarator> declarators;
  /// Of the structs that are defined inside each other.
  unsigned depth = 1;
};

struct Stmt {
  enum class Kind : uint8_t {
    Block,        // children
    Declaration,  // declaration
    Expression,   // value
    If,           // value, children: then and perhaps else
    While,        // value, children: body
    DoWhile,      // value, children: body
    For,          // value and step, either null; children: initialiser and body
    Switch,       // value, children: body
    Case,         // value, or null for `default`
    Break,
    Continue,
    Return,  // value, or null
  };

  Kind kind;
  Location location;
  const Expr* value = nullptr;
  std::vector<const Stmt*> children;
  const Expr* step = nullptr;
  const Declaration* declaration = nullptr;
  unsigned depth = 1;
};

struct TemplateParameter {
  enum class Kind : uint8_t { Type, Integer, Kernel };

  Kind kind;
  Name name;
};

struct Function {
  Name name;
  Qualifiers qualifiers;
  TypeSpecifier returnType;
  std::vector<const Declaration*> parameters;
  std::vector<TemplateParameter> templateParameters;
  /// Set in `template kernel void k<float>(...);`, whose list may also be left out.
  std::optional<std::vector<const Expr*>> instantiation;
  /// The calls inside `Attribute[...]`.
  std::vector<const Expr*> attributes;
  /// Null in a prototype.
  const Stmt* body = nullptr;
  /// Statements are missing from the body, so checking it would only raise false errors.
  bool hasSyntaxErrors = false;
};

/// A declaration at file scope: exactly one of the pointers is set.
struct Item {
  /// Index into KernelSource::declarations.
  size_t source;
  const Function* function = nullptr;
  const Declaration* declaration = nullptr;
};

/// Owns the nodes of one file.
struct Unit {
  std::vector<Item> items;
  /// Those of the source, and the names in the shared declarations that are beyond the grammar.
  llvm::StringMap<Obstacle> obstacles;
  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Declaration> declarations;
  std::deque<Function> functions;
};

void print(const Unit& unit, llvm::raw_ostream& out);

}  // namespace brcc::syntax
