#include "source/struct_members.h"

#include "source/nesting.h"

namespace brcc {
namespace {

using Kind = StructMember::Kind;

/// Structs that are nested more deeply stay whole, so this recursion has a bound.
constexpr unsigned kMostLevels = 16;

void append(Excerpt& excerpt, const Token& token, llvm::StringRef text) {
  if (!excerpt.text.empty()) excerpt.text += ' ';
  excerpt.anchors.push_back({static_cast<uint32_t>(excerpt.text.size()), token.location});
  excerpt.text += text;
}

/// Leaves out the words and attributes that mean nothing to a kernel.
void appendPlain(Excerpt& excerpt, const TokenView& tokens, size_t first, size_t last) {
  for (size_t index = first; index < last; ++index) {
    const Token& token = tokens[index];
    const bool isFinal = token.is("final") && tokens[index + 1].is("{");
    if (token.is("[") && tokens[index + 1].is("[") && !tokens[index + 2].is("no_unique_address")) {
      index = tokens.next(index) - 1;
    } else if (!isFinal && !token.isOneOf({"mutable", "explicit", "noexcept"})) {
      append(excerpt, token, token.text);
    }
  }
}

bool startsParameters(const TokenView& tokens, size_t index) {
  const Token& before = tokens[index - 1];
  return tokens[index].is("(") && before.isWord() && !isCppKeyword(before.text) &&
         !tokens[index + 1].isOneOf({"*", "&"});
}

size_t afterSemicolon(const TokenView& tokens, size_t index, size_t end) {
  while (index < end && !tokens[index].is(";")) index = tokens.next(index);
  return std::min(index + 1, end);
}

/// The name of the function that a member declares, if it does.
std::optional<size_t> findFunctionName(const TokenView& tokens, size_t index, size_t end) {
  while (index < end && !tokens[index].isOneOf({";", "=", "{"})) {
    if (tokens[index].is("operator")) return index;
    if (startsParameters(tokens, index)) return index - 1;
    const auto afterAngles = tokens[index].is("<") ? tokens.afterAngles(index) : std::nullopt;
    index = afterAngles.value_or(tokens.next(index));
  }
  return std::nullopt;
}

bool has(const TokenView& tokens, size_t first, size_t last, llvm::StringRef word) {
  for (; first < last; first = tokens.next(first)) {
    if (tokens[first].is(word)) return true;
  }
  return false;
}

StructMember readFunction(const TokenView& tokens, size_t first, size_t name,
                          const StructHead& head) {
  size_t parameters = name + 1;
  while (parameters < tokens.size() && !tokens[parameters].is("(")) ++parameters;
  StructMember member{Kind::Function, first, afterFunction(tokens, parameters), name};
  if (has(tokens, first, name, "virtual")) {
    member.kind = Kind::Data;
  } else if (head.name && tokens[name].is(tokens[*head.name].text)) {
    const size_t type = parameters + (tokens[parameters + 1].is("const") ? 2 : 1);
    const bool copies = tokens[type].is(tokens[name].text) && tokens[type + 1].isOneOf({"&", "&&"});
    const bool isUsers = !tokens[member.last - 2].isOneOf({"default", "delete"});
    member.kind = isUsers && !copies && !tokens[name - 1].is("~") ? Kind::Constructor : Kind::Other;
  }
  return member;
}

StructMember readMember(const TokenView& tokens, size_t first, size_t end, const StructHead& head) {
  const Token& token = tokens[first];
  if (token.isOneOf({"public", "protected", "private"})) return {Kind::Access, first, first + 2};
  const bool isAlias = token.is("typedef") || (token.is("using") && tokens[first + 2].is("="));
  if (!isAlias && !token.is("using")) {
    if (const auto name = findFunctionName(tokens, first, end))
      return readFunction(tokens, first, *name, head);
  }
  const size_t last = afterSemicolon(tokens, first, end);
  if (isAlias || has(tokens, first, last, "static")) return {Kind::Nested, first, last};
  if (token.isOneOf({";", "using", "friend", "template", "static_assert"}))
    return {Kind::Other, first, last};
  // An anonymous struct or union has members of the one around it.
  const bool isType = token.is("enum") ||
                      (token.isOneOf({"struct", "class", "union"}) && !tokens[first + 1].is("{"));
  const bool declaresNothing = tokens[last - 2].is("}") && !has(tokens, first, last, "=");
  return {isType && declaresNothing ? Kind::Nested : Kind::Data, first, last};
}

class Describer {
public:
  Describer(const TokenView& tokens, llvm::StringMap<Obstacle>& obstacles)
      : tokens_(tokens), obstacles_(obstacles) {}

  SourceDeclaration describe(size_t first, size_t last, const Viewpoint& viewpoint,
                             unsigned level = 0) {
    SourceDeclaration whole{SourceDeclaration::Kind::Shared, {}, viewpoint};
    const auto head = matchStructHead(tokens_, first, last);
    if (!head || level == kMostLevels) {
      whole.excerpt = excerptOf(tokens_, first, last);
      return whole;
    }
    appendPlain(whole.excerpt, tokens_, first, head->keyword);
    append(whole.excerpt, tokens_[head->keyword], "struct");
    appendPlain(whole.excerpt, tokens_, head->keyword + 1, head->brace + 1);

    Viewpoint inside = viewpoint;
    if (head->name) inside.space += tokens_[*head->name].text + "::";
    bool isPublic = tokens_[head->keyword].is("struct");
    for (const StructMember& member : splitMembers(tokens_, *head)) {
      whole.hasMoreThanData |= member.kind != Kind::Data;
      if (member.kind == Kind::Access) isPublic = tokens_[member.first].is("public");
      if (member.kind == Kind::Data) {
        whole.hasPrivateData |= !isPublic;
        appendPlain(whole.excerpt, tokens_, member.first, member.last);
      } else if (head->name) {
        describePart(member, inside, level, whole);
      }
    }
    whole.hasMoreThanData |= whole.hasPrivateData;
    appendPlain(whole.excerpt, tokens_, tokens_.next(head->brace) - 1, last);
    return whole;
  }

private:
  void describePart(const StructMember& member, const Viewpoint& inside, unsigned level,
                    SourceDeclaration& whole) {
    if (member.kind == Kind::Nested)
      whole.parts.push_back(describe(member.first, member.last, inside, level + 1));
    if (member.kind != Kind::Function && member.kind != Kind::Constructor) return;

    const std::string name =
        inside.space + joinTokens(tokens_, member.name, afterQualifiedName(tokens_, member.name));
    const Location where = tokens_[member.name].location;
    if (member.kind == Kind::Function) {
      obstacles_.try_emplace(name, Obstacle{"is a member function; write a kernel", where});
    } else if (tokens_[member.first].is("template")) {
      obstacles_.try_emplace(name, Obstacle{"is a template", where});
    } else {
      SourceDeclaration& part = whole.parts.emplace_back(
          SourceDeclaration{SourceDeclaration::Kind::Constructor, {}, inside});
      part.isExplicit = has(tokens_, member.first, member.name, "explicit");
      appendPlain(part.excerpt, tokens_, member.name, member.last);
    }
  }

  const TokenView& tokens_;
  llvm::StringMap<Obstacle>& obstacles_;
};

}  // namespace

std::optional<StructHead> matchStructHead(const TokenView& tokens, size_t first, size_t last) {
  StructHead head{first, std::nullopt, 0};
  while (tokens[head.keyword].isOneOf({"typedef", "static", "const", "constexpr"})) ++head.keyword;
  if (!tokens[head.keyword].isOneOf({"struct", "class"})) return std::nullopt;
  size_t index = head.keyword + 1;
  while (tokens[index].isOneOf({"alignas", "["}))
    index = tokens.next(index + (tokens[index].is("[") ? 0 : 1));
  if (tokens[index].isWord()) head.name = index++;
  head.brace = index + (tokens[index].is("final") ? 1 : 0);
  if (!tokens[head.brace].is("{") || tokens.next(head.brace) > last) return std::nullopt;
  if (!head.name && tokens[first].is("typedef")) head.name = tokens.next(head.brace);
  return head;
}

std::vector<StructMember> splitMembers(const TokenView& tokens, const StructHead& head) {
  std::vector<StructMember> members;
  const size_t end = tokens.next(head.brace) - 1;
  for (size_t index = head.brace + 1; index < end; index = members.back().last) {
    members.push_back(readMember(tokens, index, end, head));
    members.back().last = std::clamp(members.back().last, index + 1, end);
  }
  return members;
}

size_t afterFunction(const TokenView& tokens, size_t parameters) {
  bool isInInitializers = false;
  for (size_t index = parameters; index < tokens.size(); index = tokens.next(index)) {
    const Token& token = tokens[index];
    if (token.is("}")) return index;
    isInInitializers |= token.is(":");
    const bool initializesMember = isInInitializers && !tokens[index - 1].isOneOf({")", "}"});
    if (token.is(";") || (token.is("{") && !initializesMember)) return tokens.next(index);
  }
  return tokens.size();
}

Excerpt excerptOf(const TokenView& tokens, size_t first, size_t last) {
  Excerpt excerpt;
  for (size_t index = first; index < last; ++index)
    append(excerpt, tokens[index], tokens[index].text);
  return excerpt;
}

SourceDeclaration describeShared(const TokenView& tokens, size_t first, size_t last,
                                 const Viewpoint& viewpoint, llvm::StringMap<Obstacle>& obstacles) {
  return Describer(tokens, obstacles).describe(first, last, viewpoint);
}

}  // namespace brcc
