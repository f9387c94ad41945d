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
    MethodCall,      // operand . text ( ... )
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
  bool isReference = false;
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
  /// The operand of each `alignas`: a number or a TypeName.
  std::vector<const Expr*> alignments = {};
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
  /// Of a struct, as in Qualifiers.
  std::vector<const Expr*> alignments = {};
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
    Using,        // import, unless its namespace is not the file's own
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
  const Import* import = nullptr;
  unsigned depth = 1;
  /// The closing brace of a Block that has one.
  Location end = {};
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
  /// Of a constructor, whose name is its type: what follows the colon.
  std::vector<Declarator> memberInitializers;
  /// Null in a prototype.
  const Stmt* body = nullptr;
  /// Statements are missing from the body, so checking it would only raise false errors.
  bool hasSyntaxErrors = false;
  /// The first of those errors in a constructor, which is reported only if a kernel needs it.
  Obstacle obstacle;
};

/// A declaration outside any kernel: either `function` or `declaration` is set.
struct Item {
  /// One of Unit::source's declarations, or a part of one.
  const SourceDeclaration* origin;
  const Function* function = nullptr;
  const Declaration* declaration = nullptr;

  /// Index into KernelSource::declarations.
  size_t source() const { return origin->viewpoint.declaration; }
  const std::string& space() const { return origin->viewpoint.space; }
  bool isConstructor() const { return origin->kind == SourceDeclaration::Kind::Constructor; }
};

/// Owns the nodes of one file.
struct Unit {
  /// Its obstacles include the names in the shared declarations that are beyond the grammar.
  KernelSource source;
  std::vector<Item> items;
  std::deque<Import> imports;
  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Declaration> declarations;
  std::deque<Function> functions;
};

void print(const Unit& unit, llvm::raw_ostream& out);

}  // namespace brcc::syntax
