// Prints the syntax tree: a statement on each line, and expressions in prefix form.
#include "syntax/ast.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::syntax {
namespace {

class Printer {
public:
  explicit Printer(llvm::raw_ostream& out) : out_(out) {}

  void function(const Function& function) {
    out_ << (function.qualifiers.isReduce ? "reduce " : "kernel ") << function.returnType.name.text
         << ' ' << function.name.text << '\n';
    for (const TemplateParameter& parameter : function.templateParameters) {
      line(1) << "template " << parameter.name.text << '\n';
    }
    for (const Expr* attribute : function.attributes) {
      line(1) << "attribute";
      operand(attribute);
      out_ << '\n';
    }
    for (const Declaration* parameter : function.parameters) {
      declaration("parameter", *parameter, 1);
    }
    if (function.body) statement(*function.body, 1);
  }

  void declaration(llvm::StringRef label, const Declaration& declaration, unsigned depth) {
    const Qualifiers& is = declaration.qualifiers;
    line(depth) << (declaration.isTypedef ? "typedef" : label) << (is.isConst ? " const" : "")
                << (is.isShared ? " shared" : "") << (is.isOut ? " out" : "")
                << (is.isIter ? " iter" : "") << (is.isVout ? " vout" : "")
                << (is.isReduce ? " reduce" : "");
    const TypeSpecifier& type = declaration.type;
    if (type.kind == TypeSpecifier::Kind::Struct) out_ << " struct";
    if (type.kind == TypeSpecifier::Kind::Enum) out_ << " enum";
    if (!type.name.text.empty()) out_ << ' ' << type.name.text;
    if (!type.underlying.text.empty()) out_ << " : " << type.underlying.text;
    for (const Declarator& declarator : declaration.declarators) {
      out_ << ' ' << declarator.name.text << (declarator.isStream ? "<>" : "");
      for (const Expr* dimension : declarator.dimensions) {
        out_ << '[';
        if (dimension) expression(*dimension);
        out_ << ']';
      }
      if (declarator.initializer) out_ << " =";
      operand(declarator.initializer);
    }
    out_ << '\n';
    for (const Declaration* member : type.members) this->declaration("member", *member, depth + 1);
    for (const Enumerator& enumerator : type.enumerators) {
      line(depth + 1) << "enumerator " << enumerator.name.text;
      operand(enumerator.value);
      out_ << '\n';
    }
  }

private:
  llvm::raw_ostream& line(unsigned depth) { return out_.indent(2 * depth); }

  void statement(const Stmt& stmt, unsigned depth) {
    static constexpr const char* kNames[] = {"block", "",         "using", "expression", "if",
                                             "while", "do",       "for",   "switch",     "case",
                                             "break", "continue", "return"};
    if (stmt.declaration) return declaration("declare", *stmt.declaration, depth);
    line(depth) << kNames[static_cast<size_t>(stmt.kind)];
    operand(stmt.value);
    operand(stmt.step);
    out_ << '\n';
    for (const Stmt* child : stmt.children) statement(*child, depth + 1);
  }

  void operand(const Expr* expr) {
    if (!expr) return;
    out_ << ' ';
    expression(*expr);
  }

  static std::string head(const Expr& expr) {
    const std::string op = spell(expr.op).str();
    switch (expr.kind) {
    case Expr::Kind::IndexOf: return "indexof " + expr.text;
    case Expr::Kind::SizeOf: return "sizeof";
    case Expr::Kind::Member: return "." + expr.text;
    case Expr::Kind::MethodCall: return "call ." + expr.text;
    case Expr::Kind::Subscript: return "[]";
    case Expr::Kind::Call: return "call " + expr.text;
    case Expr::Kind::Cast: return "cast " + expr.text;
    case Expr::Kind::Unary:
    case Expr::Kind::Binary: return op;
    case Expr::Kind::Conditional: return "?:";
    case Expr::Kind::Assign: return "=";
    case Expr::Kind::CompoundAssign: return op + "=";
    case Expr::Kind::PreIncrement: return "pre" + op + op;
    case Expr::Kind::PostIncrement: return "post" + op + op;
    case Expr::Kind::Comma: return ",";
    case Expr::Kind::List: return "list";
    default: return "";
    }
  }

  void expression(const Expr& expr) {
    const std::string label = head(expr);
    if (label.empty()) {
      out_ << expr.text;
      return;
    }
    out_ << '(' << label;
    if (!expr.templateArguments.empty()) {
      out_ << '<';
      llvm::interleaveComma(expr.templateArguments, out_, [&](const Expr* e) { expression(*e); });
      out_ << '>';
    }
    for (const Expr* child : expr.operands) operand(child);
    out_ << ')';
  }

  llvm::raw_ostream& out_;
};

}  // namespace

llvm::StringRef spell(Operator op) {
  static constexpr const char* kSpellings[] = {"+",  "-",  "*",  "/",  "%", "<<", ">>", "&",
                                               "|",  "^",  "==", "!=", "<", "<=", ">",  ">=",
                                               "&&", "||", "+",  "-",  "~", "!"};
  return kSpellings[static_cast<size_t>(op)];
}

void print(const Unit& unit, llvm::raw_ostream& out) {
  Printer printer(out);
  for (const Item& item : unit.items) {
    if (item.isConstructor()) continue;
    if (item.function) {
      printer.function(*item.function);
    } else {
      printer.declaration("declare", *item.declaration, 0);
    }
  }
}

}  // namespace brcc::syntax
