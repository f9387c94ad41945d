// The answers to an editor's requests. Each is the protocol's result.
#pragma once

#include "lsp/index.h"

namespace brcc::lsp {

/// What the editor has said that it can show.
struct Abilities {
  bool nestsSymbols = false;
  bool showsMarkdown = false;
};

struct Query {
  const Workspace& workspace;
  const Document& document;
  const Index& index;
  const json::Object& parameters;
  Abilities abilities;
  /// Of the cursor, if the request has one.
  size_t offset;
};

// navigation.cpp
json::Value definition(const Query& query);
json::Value references(const Query& query);
json::Value highlights(const Query& query);
json::Value hover(const Query& query);
json::Value outline(const Query& query);
/// The comment right above a declaration, without its slashes and stars.
std::string commentOn(const Index& index, const Symbol& symbol);

// completion.cpp
json::Value completion(const Query& query);
json::Value signatureHelp(const Query& query);

}  // namespace brcc::lsp
