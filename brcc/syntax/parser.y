// The grammar of one declaration at file scope. Host code never comes here.
%require "3.8"
%language "c++"
%expect 0
%locations
%define api.namespace {brcc::syntax}
%define api.parser.class {Parser}
%define api.location.type {brcc::Location}
%define api.token.constructor
%define api.value.type variant
%define api.value.automove
%define parse.error custom
%define parse.lac full
%param {TokenFeed& feed} {TreeBuilder& build}

%code requires {
#include "syntax/ast.h"

namespace brcc::syntax {
class TokenFeed;
class TreeBuilder;
}
}

%code {
#include "syntax/foreign_forms.h"
#include "syntax/token_feed.h"
#include "syntax/tree_builder.h"

// A phrase is located at its first token.
#define YYLLOC_DEFAULT(result, parts, count) ((result) = YYRHSLOC(parts, (count) ? 1 : 0))

namespace brcc::syntax {
using E = Expr::Kind;
using S = Stmt::Kind;
using O = Operator;

static Parser::symbol_type yylex(TokenFeed& feed, TreeBuilder& build) {
  Parser::symbol_type symbol = feed.next();
  const std::optional<ForeignForm> form = foreignFormAt(feed);
  if (!form) return symbol;
  build.error(symbol.location, Diag::ForeignForm, form->name, form->advice);
  // This token starts the parser's recovery without a second message.
  return Parser::make_YYerror(symbol.location);
}
}
}

%token END 0 "the end of the declaration"
%token <std::string> NAME "a name" TYPE_NAME "a type" TEMPLATE_NAME "the name of a template"
%token <std::string> NUMBER "a number" CHARACTER "a character" STRING "a string"
%token <Operator> OPERATOR_EQUAL "a compound assignment"
%token ATTRIBUTE "Attribute" BREAK "break" CASE "case" CONST "const" CONTINUE "continue"
%token DEFAULT "default" DO "do" ELSE "else" ENUM "enum" FOR "for" GOTO "goto" IF "if"
%token IGNORED "inline" INDEXOF "indexof" ITER "iter" KERNEL "kernel" OUT "out" REDUCE "reduce"
%token RETURN "return" SHARED "shared" SIZEOF "sizeof" STATIC "static" STRUCT "struct"
%token SWITCH "switch" TEMPLATE "template" TYPEDEF "typedef" TYPENAME "typename" USING "using"
%token ALIGNAS "alignas" NAMESPACE "namespace" STATIC_CAST "static_cast" VOUT "vout" WHILE "while"
%token LEFT_PAREN "(" RIGHT_PAREN ")" LEFT_BRACKET "[" RIGHT_BRACKET "]" LEFT_BRACE "{"
%token RIGHT_BRACE "}" COMMA "," SEMICOLON ";" COLON ":" QUESTION "?" DOT "." PLUS "+" MINUS "-"
%token STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&" BAR "|" CARET "^" TILDE "~" BANG "!"
%token LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL_EQUAL "==" BANG_EQUAL "!="
%token SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AND_AND "&&" OR_OR "||" PLUS_PLUS "++" MINUS_MINUS "--"
%token EQUAL "=" SCOPE "::"

%precedence THEN
%precedence "else" "["
%left "||"
%left "&&"
%left "|"
%left "^"
%left "&"
%left "==" "!="
%left "<" ">" "<=" ">="
%left "<<" ">>"
%left "+" "-"
%left "*" "/" "%"

%type <Function*> function signature constructor
%type <std::vector<TemplateParameter>> template_parameters
%type <TemplateParameter> template_parameter
%type <Declaration*> declaration type_declaration specifiers typed declarators parameter
%type <Declaration*> local_declaration locals
%type <std::vector<const Declaration*>> parameter_clause parameters members
%type <Qualifiers> qualifiers qualifier
%type <TypeSpecifier> type
%type <std::vector<Enumerator>> enumerators enum_body
%type <Enumerator> enumerator
%type <Declarator> declarator initialized local suffixes member_initializer
%type <Name> name declared enumerator_name tag underlying
%type <std::string> cast_type strings
%type <const Stmt*> statement block simple_statement
%type <std::vector<const Stmt*>> statements
%type <const Expr*> expression maybe_expression assignment conditional binary arithmetic cast unary
%type <const Expr*> postfix primary initializer list template_argument alignment
%type <std::vector<const Expr*>> arguments argument_list initializers braced template_arguments
%type <std::vector<const Expr*>> alignments
%type <Operator> prefix increment

%%

item
  : function { build.addItem($1); }
  | declaration { build.addItem($1); }
  | constructor ";" { build.addItem($1); }
  | constructor block { Function* made = $1; made->body = $2; build.addItem(made); }
  ;

constructor
  : TYPE_NAME parameter_clause { $$ = build.constructor({$1, @1}, $2); }
  | constructor initializer_separator member_initializer
      { $$ = $1; $$->memberInitializers.push_back($3); }
  ;

initializer_separator : ":" | "," ;

member_initializer
  : name arguments { $$.name = $1; $$.initializer = build.expr(E::Call, @2, $2); }
  | name list { $$.name = $1; $$.initializer = $2; }
  ;

function
  : signature ";" { $$ = $1; }
  | signature block { $$ = $1; $$->body = $2; }
  | "Attribute" "[" argument_list "]" function { $$ = $5; $$->attributes = $3; }
  | "template" "<" template_parameters ">" function { $$ = $5; $$->templateParameters = $3; }
  | "template" signature ";" { $$ = $2; if (!$$->instantiation) $$->instantiation.emplace(); }
  ;

signature
  : specifiers name parameter_clause { $$ = build.function(*$1, $2, $3); }
  | specifiers "&" name parameter_clause
      { build.error(@2, Diag::Pointer); $$ = build.function(*$1, $3, $4); }
  | specifiers TEMPLATE_NAME "<" template_arguments ">" parameter_clause
      { $$ = build.function(*$1, {$2, @2}, $6); $$->instantiation = $4; }
  ;

template_parameters
  : template_parameter { $$.push_back($1); }
  | template_parameters "," template_parameter { $$ = $1; $$.push_back($3); }
  ;

template_parameter
  : "typename" name { $$ = {TemplateParameter::Kind::Type, $2}; }
  | TYPE_NAME declared { (void)$1; $$ = {TemplateParameter::Kind::Integer, $2}; }
  | "kernel" declared { $$ = {TemplateParameter::Kind::Kernel, $2}; }
  | "reduce" declared { $$ = {TemplateParameter::Kind::Kernel, $2}; }
  ;

parameter_clause
  : "(" ")" {}
  | "(" parameters ")" { $$ = $2; }
  ;

parameters
  : parameter { $$.push_back($1); }
  | parameters "," parameter { $$ = $1; $$.push_back($3); }
  ;

parameter
  : specifiers initialized { $$ = $1; $$->declarators.push_back($2); }
  | specifiers "&" { $$ = $1; $$->declarators.push_back({{"", @2}, {}, false, nullptr, true}); }
  | specifiers suffixes { $$ = $1; $$->declarators.push_back($2); }
  ;

declaration
  : type_declaration { $$ = $1; }
  | declarators ";" { $$ = $1; }
  ;

type_declaration
  : specifiers ";" { $$ = $1; }
  | "typedef" declarators ";" { $$ = build.typedefOf($2); }
  | "using" name "=" specifiers ";"
      { Declaration* alias = $4; alias->declarators.emplace_back().name = $2;
        $$ = build.typedefOf(alias); }
  ;

declarators
  : specifiers initialized { $$ = $1; $$->declarators.push_back($2); }
  | declarators "," initialized { $$ = $1; $$->declarators.push_back($3); }
  ;

initialized
  : declarator { $$ = $1; }
  | declarator "=" initializer { $$ = $1; $$.initializer = $3; }
  | declarator list { $$ = $1; $$.initializer = $2; }
  ;

// Only in a body is `T z(...)` sure to be a variable.
locals
  : specifiers local { $$ = $1; $$->declarators.push_back($2); }
  | locals "," local { $$ = $1; $$->declarators.push_back($3); }
  ;

local
  : initialized { $$ = $1; }
  | declared "(" argument_list ")" { $$.name = $1; $$.initializer = build.expr(E::Call, @2, $3); }
  ;

declarator
  : declared suffixes { $$ = $2; $$.name = $1; }
  | "&" declared { $$.name = $2; $$.isReference = true; }
  ;

suffixes
  : %empty { $$.name.location = @$; }
  | suffixes "<" ">" { $$ = $1; $$.isStream = true; }
  | suffixes "<" template_arguments ">" { $$ = $1; $$.isStream = true; (void)$3; }
  | suffixes "[" maybe_expression "]" { $$ = build.withDimension($1, @2, $3); }
  ;

initializer
  : assignment { $$ = $1; }
  | list { $$ = $1; }
  ;

list : braced { $$ = build.expr(E::List, @1, $1); } ;

braced
  : "{" "}" {}
  | "{" initializers maybe_comma "}" { $$ = $2; }
  ;

initializers
  : initializer { $$.push_back($1); }
  | initializers "," initializer { $$ = $1; $$.push_back($3); }
  ;

maybe_comma : %empty | "," ;

specifiers
  : typed { $$ = $1; }
  | typed qualifiers { $$ = $1; $$->qualifiers = merge($$->qualifiers, $2); }
  ;

typed
  : type { $$ = build.declaration({}, $1); }
  | qualifiers type { $$ = build.declaration($1, $2); }
  ;

qualifiers
  : qualifier { $$ = $1; }
  | qualifiers qualifier { $$ = merge($1, $2); }
  ;

qualifier
  : "const" { $$.isConst = true; }
  | "static" { $$.isStatic = true; }
  | "shared" { $$.isShared = true; }
  | "kernel" { $$.isKernel = true; }
  | "reduce" { $$.isReduce = true; }
  | "out" { $$.isOut = true; }
  | "iter" { $$.isIter = true; }
  | "vout" %prec THEN { $$.isVout = true; }
  | "vout" "[" maybe_expression "]" { $$.isVout = true; $$.pushBound = $3; }
  | "inline" {}
  | alignment { $$.alignments.push_back($1); }
  ;

alignment : "alignas" "(" template_argument ")" { $$ = $3; } ;

alignments
  : alignment { $$.push_back($1); }
  | alignments alignment { $$ = $1; $$.push_back($2); }
  ;

type
  : TYPE_NAME { $$.name = {$1, @1}; }
  | "struct" TYPE_NAME { $$.name = {$2, @2}; }
  | "enum" TYPE_NAME { $$.name = {$2, @2}; }
  | "struct" tag "{" members "}" { $$ = {TypeSpecifier::Kind::Struct, $2, $4, {}}; }
  | "struct" alignments tag "{" members "}"
      { $$ = {TypeSpecifier::Kind::Struct, $3, $5, {}, {}, false, $2}; }
  | "enum" tag underlying enum_body { $$ = {TypeSpecifier::Kind::Enum, $2, {}, $4, $3}; }
  | "enum" "struct" TYPE_NAME underlying enum_body
      { $$ = {TypeSpecifier::Kind::Enum, {$3, @3}, {}, $5, $4, true}; }
  ;

underlying
  : %empty {}
  | ":" name { $$ = $2; }
  ;

enum_body
  : "{" "}" {}
  | "{" enumerators maybe_comma "}" { $$ = $2; }
  ;

tag
  : %empty { $$.location = @$; }
  | TYPE_NAME { $$ = {$1, @1}; }
  ;

members
  : declarators ";" { $$.push_back($1); }
  | members declarators ";" { $$ = $1; $$.push_back($2); }
  ;

enumerators
  : enumerator { $$.push_back($1); }
  | enumerators "," enumerator { $$ = $1; $$.push_back($3); }
  ;

enumerator
  : enumerator_name { $$ = {$1, nullptr}; }
  | enumerator_name "=" conditional { $$ = {$1, $3}; }
  ;

// A name that is being declared may be that of a type, which it then hides.
name
  : NAME { $$ = {$1, @1}; }
  | TYPE_NAME { $$ = {$1, @1}; }
  ;

declared : name { $$ = $1; feed.declareValue($$.text); } ;

enumerator_name : name { $$ = $1; feed.declareEnumerator($$.text); } ;

block
  : "{" statements "}"
      { Stmt* block = build.stmt(S::Block, @1, nullptr, $2); block->end = @3; $$ = block; }
  | "{" statements error "}" { $$ = build.stmt(S::Block, @1, nullptr, $2); }
  ;

statements
  : %empty {}
  | statements statement { $$ = $1; $$.push_back($2); }
  | statements error ";" { $$ = $1; yyerrok; }
  | statements error block { $$ = $1; (void)$3; }
  ;

statement
  : block { $$ = $1; }
  | simple_statement { $$ = $1; }
  | "if" "(" expression ")" statement %prec THEN { $$ = build.stmt(S::If, @1, $3, {$5}); }
  | "if" "(" expression ")" statement "else" statement { $$ = build.stmt(S::If, @1, $3, {$5, $7}); }
  | "while" "(" expression ")" statement { $$ = build.stmt(S::While, @1, $3, {$5}); }
  | "do" statement "while" "(" expression ")" ";" { $$ = build.stmt(S::DoWhile, @1, $5, {$2}); }
  | "for" "(" simple_statement maybe_expression ";" maybe_expression ")" statement
      { Stmt* loop = build.stmt(S::For, @1, $4, {$3, $8}); loop->step = $6; $$ = loop; }
  | "switch" "(" expression ")" statement { $$ = build.stmt(S::Switch, @1, $3, {$5}); }
  | "case" conditional ":" { $$ = build.stmt(S::Case, @1, $2); }
  | "default" ":" { $$ = build.stmt(S::Case, @1); }
  | "using" name ";" { $$ = build.usingStatement($2, /*takesAll=*/false); }
  | "using" "namespace" name ";" { $$ = build.usingStatement($3, /*takesAll=*/true); }
  | "break" ";" { $$ = build.stmt(S::Break, @1); }
  | "continue" ";" { $$ = build.stmt(S::Continue, @1); }
  | "return" maybe_expression ";" { $$ = build.stmt(S::Return, @1, $2); }
  | "return" list ";" { $$ = build.stmt(S::Return, @1, $2); }
  ;

simple_statement
  : ";" { $$ = build.stmt(S::Block, @1); }
  | expression ";" { $$ = build.stmt(S::Expression, @1, $1); }
  | local_declaration
      { Stmt* stmt = build.stmt(S::Declaration, @1); stmt->declaration = $1; $$ = stmt; }
  ;

local_declaration
  : type_declaration { $$ = $1; }
  | locals ";" { $$ = $1; }
  ;

maybe_expression
  : %empty { $$ = nullptr; }
  | expression { $$ = $1; }
  ;

expression
  : assignment { $$ = $1; }
  | expression "," assignment { $$ = build.expr(E::Comma, @2, {$1, $3}); }
  ;

assignment
  : conditional { $$ = $1; }
  | unary "=" initializer { $$ = build.expr(E::Assign, @2, {$1, $3}); }
  | unary OPERATOR_EQUAL assignment { $$ = build.operation(E::CompoundAssign, $2, @2, {$1, $3}); }
  ;

conditional
  : binary { $$ = $1; }
  | binary "?" expression ":" assignment { $$ = build.expr(E::Conditional, @2, {$1, $3, $5}); }
  ;

binary
  : arithmetic { $$ = $1; }
  | binary "||" binary { $$ = build.binary(O::LogicalOr, @2, $1, $3); }
  | binary "&&" binary { $$ = build.binary(O::LogicalAnd, @2, $1, $3); }
  | binary "|" binary { $$ = build.binary(O::BitOr, @2, $1, $3); }
  | binary "^" binary { $$ = build.binary(O::BitXor, @2, $1, $3); }
  | binary "&" binary { $$ = build.binary(O::BitAnd, @2, $1, $3); }
  | binary "==" binary { $$ = build.binary(O::Equal, @2, $1, $3); }
  | binary "!=" binary { $$ = build.binary(O::NotEqual, @2, $1, $3); }
  | binary "<" binary { $$ = build.binary(O::Less, @2, $1, $3); }
  | binary ">" binary { $$ = build.binary(O::Greater, @2, $1, $3); }
  | binary "<=" binary { $$ = build.binary(O::LessEqual, @2, $1, $3); }
  | binary ">=" binary { $$ = build.binary(O::GreaterEqual, @2, $1, $3); }
  ;

// What may stand between angle brackets without parentheses.
arithmetic
  : cast { $$ = $1; }
  | arithmetic "<<" arithmetic { $$ = build.binary(O::ShiftLeft, @2, $1, $3); }
  | arithmetic ">>" arithmetic { $$ = build.binary(O::ShiftRight, @2, $1, $3); }
  | arithmetic "+" arithmetic { $$ = build.binary(O::Add, @2, $1, $3); }
  | arithmetic "-" arithmetic { $$ = build.binary(O::Subtract, @2, $1, $3); }
  | arithmetic "*" arithmetic { $$ = build.binary(O::Multiply, @2, $1, $3); }
  | arithmetic "/" arithmetic { $$ = build.binary(O::Divide, @2, $1, $3); }
  | arithmetic "%" arithmetic { $$ = build.binary(O::Remainder, @2, $1, $3); }
  ;

cast
  : unary { $$ = $1; }
  | "(" cast_type ")" cast { $$ = build.named(E::Cast, $2, @1, {$4}); }
  ;

cast_type
  : TYPE_NAME { $$ = $1; }
  | "const" TYPE_NAME { $$ = $2; }
  | "struct" TYPE_NAME { $$ = $2; }
  | "enum" TYPE_NAME { $$ = $2; }
  ;

unary
  : postfix { $$ = $1; }
  | prefix cast { $$ = build.operation(E::Unary, $1, @1, {$2}); }
  | increment unary { $$ = build.operation(E::PreIncrement, $1, @1, {$2}); }
  | "sizeof" unary { $$ = build.expr(E::SizeOf, @1, {$2}); }
  | "sizeof" "(" cast_type ")"
      { $$ = build.expr(E::SizeOf, @1, {build.named(E::TypeName, $3, @3)}); }
  ;

prefix
  : "+" { $$ = O::Plus; }
  | "-" { $$ = O::Negate; }
  | "~" { $$ = O::BitNot; }
  | "!" { $$ = O::LogicalNot; }
  ;

increment
  : "++" { $$ = O::Add; }
  | "--" { $$ = O::Subtract; }
  ;

postfix
  : primary { $$ = $1; }
  | postfix "." NAME { $$ = build.named(E::Member, $3, @3, {$1}); }
  | postfix "." NAME arguments { $$ = build.named(E::MethodCall, $3, @3, {$1}); (void)$4; }
  | postfix "[" expression "]" { $$ = build.expr(E::Subscript, @1, {$1, $3}); }
  | postfix increment { $$ = build.operation(E::PostIncrement, $2, @2, {$1}); }
  ;

strings
  : STRING
  | strings STRING { $$ = $1 + $2; }
  ;
primary
  : NAME { $$ = build.named(E::Name, $1, @1); }
  | NUMBER { $$ = build.named(E::Number, $1, @1); }
  | CHARACTER { $$ = build.named(E::Character, $1, @1); }
  | strings { $$ = build.named(E::String, $1, @1); }
  | "(" expression ")" { $$ = build.parenthesized(*$2); }
  | "static_cast" "<" cast_type ">" "(" expression ")"
      { $$ = build.named(E::Cast, $3, @1, {$6}); }
  | "(" cast_type ")" list { $$ = build.named(E::Cast, $2, @1, {$4}); }
  | "indexof" NAME { $$ = build.named(E::IndexOf, $2, @2); }
  | "indexof" "(" NAME ")" { $$ = build.named(E::IndexOf, $3, @3); }
  | NAME arguments { $$ = build.named(E::Call, $1, @1, $2); }
  | TYPE_NAME arguments { $$ = build.named(E::Call, $1, @1, $2); }
  | TYPE_NAME braced { $$ = build.named(E::Call, $1, @1, $2); }
  | TEMPLATE_NAME "<" template_arguments ">" arguments { $$ = build.templateCall($1, @1, $3, $5); }
  ;

arguments
  : "(" ")" {}
  | "(" argument_list ")" { $$ = $2; }
  ;

argument_list
  : initializer { $$.push_back($1); }
  | argument_list "," initializer { $$ = $1; $$.push_back($3); }
  ;

template_arguments
  : template_argument { $$.push_back($1); }
  | template_arguments "," template_argument { $$ = $1; $$.push_back($3); }
  ;

template_argument
  : arithmetic { $$ = $1; }
  | TYPE_NAME { $$ = build.named(E::TypeName, $1, @1); }
  ;
