#include "lsp/server.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <deque>

#include "lsp/check.h"
#include "lsp/queries.h"
#include "lsp/transport.h"
#include "source/preprocessor.h"

namespace brcc::lsp {
namespace {

using Clock = std::chrono::steady_clock;
using llvm::StringRef;

/// A check that has been overtaken still gives its result, so that messages keep coming as one
/// types. But one that is this old holds up the next for too long.
constexpr std::chrono::seconds kLongestStaleCheck{2};

enum class Failure : int16_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
};

struct Method {
  llvm::StringLiteral name;
  llvm::StringLiteral capability;
  json::Value (*answer)(const Query&);
};

constexpr Method kMethods[] = {
    {"textDocument/completion", "completionProvider", completion},
    {"textDocument/declaration", "declarationProvider", definition},
    {"textDocument/definition", "definitionProvider", definition},
    {"textDocument/documentHighlight", "documentHighlightProvider", highlights},
    {"textDocument/documentSymbol", "documentSymbolProvider", outline},
    {"textDocument/hover", "hoverProvider", hover},
    {"textDocument/references", "referencesProvider", references},
    {"textDocument/signatureHelp", "signatureHelpProvider", signatureHelp},
};

json::Value capabilities() {
  constexpr int kIncremental = 2;
  json::Object all{{"textDocumentSync",
                    json::Object{{"openClose", true}, {"change", kIncremental}, {"save", true}}},
                   {"completionProvider", json::Object{{"triggerCharacters", {".", ":", ">"}}}},
                   {"signatureHelpProvider", json::Object{{"triggerCharacters", {"(", ","}}}}};
  for (const Method& method : kMethods) all.try_emplace(StringRef(method.capability), true);
  return all;
}

/// A member of a member, and so on. Null if any is missing.
const json::Value& member(const json::Object& object, llvm::ArrayRef<StringRef> names) {
  static const json::Value kNull = nullptr;
  const json::Value* value = object.get(names.front());
  if (!value || names.size() == 1) return value ? *value : kNull;
  return value->getAsObject() ? member(*value->getAsObject(), names.drop_front()) : kNull;
}

std::optional<Position> asPosition(const json::Value& value) {
  Position position;
  json::Path::Root root;
  return fromJSON(value, position, root) ? std::optional(position) : std::nullopt;
}

void applyChange(const json::Object& change, std::string& text) {
  const std::optional<StringRef> replacement = change.getString("text");
  const std::optional<Position> start = asPosition(member(change, {"range", "start"}));
  const std::optional<Position> end = asPosition(member(change, {"range", "end"}));
  if (replacement && !change.getObject("range")) text = *replacement;
  if (!replacement || !start || !end) return;
  const Lines lines(text);
  const size_t begin = lines.offsetOf(*start);
  text.replace(begin, std::max(begin, lines.offsetOf(*end)) - begin, *replacement);
}

/// Requests pay no heed to faults in the program.
class Silence final : public DiagnosticSink {
public:
  explicit Silence(Job::Finish finish) : finish_(finish) {}

  void receive(const Message& message) override {
    // The preprocessor ends the process after this one.
    if (message.diag == Diag::MacroExpansionTooLarge) finish_(nullptr);
  }

private:
  Job::Finish finish_;
};

class Server {
public:
  Server(LanguageOptions language, CheckOptions options)
      : workspace_(std::move(language)), options_(std::move(options)) {}

  int run() {
    MessageReader reader(STDIN_FILENO);
    while (state_ != State::Gone) {
      llvm::Expected<std::optional<std::string>> body = reader.take();
      if (!body) {
        llvm::errs() << "brcc lsp: " << body.takeError() << '\n';
        return 1;
      }
      if (const std::optional<std::string>& text = *body) {
        receive(*text);
      } else if (awaitInput(reader) && !reader.fill()) {
        finishChecks();
        break;
      }
      if (!check_) startCheck();
    }
    return wasShutDown_ ? 0 : 1;
  }

private:
  enum class State : uint8_t { New, Running, Gone };

  /// False if a check has ended instead.
  bool awaitInput(const MessageReader& reader) {
    std::array<pollfd, 2> sources{
        {{reader.descriptor(), POLLIN, 0}, {check_ ? check_->descriptor() : -1, POLLIN, 0}}};
    const bool isStillborn = check_ && sources[1].fd < 0;
    if (!isStillborn && poll(sources.data(), sources.size(), -1) < 0) return false;
    if (isStillborn || sources[1].revents != 0) finishCheck();
    return sources[0].revents != 0;
  }

  void send(json::Object message) { writeMessage(std::move(message), llvm::outs()); }

  void reply(const json::Value& id, json::Value result) {
    send(json::Object{{"id", id}, {"result", std::move(result)}});
  }

  void refuse(const json::Value& id, Failure failure, const llvm::Twine& reason) {
    send(json::Object{{"id", id},
                      {"error", json::Object{{"code", static_cast<int>(failure)},
                                             {"message", asUtf8(reason.str())}}}});
  }

  void receive(StringRef body) {
    llvm::Expected<json::Value> parsed = json::parse(body);
    if (!parsed) return refuse(nullptr, Failure::ParseError, toString(parsed.takeError()));
    const json::Object* message = parsed->getAsObject();
    if (!message) return refuse(nullptr, Failure::InvalidRequest, "a message must be an object");
    const json::Value* id = message->get("id");
    const std::optional<StringRef> method = message->getString("method");
    const json::Object none;
    const json::Object* given = message->getObject("params");
    const json::Object& parameters = given ? *given : none;
    if (method && id) {
      onRequest(*id, *method, parameters);
    } else if (method == "exit") {
      state_ = State::Gone;
    } else if (method && state_ == State::Running) {
      onNotification(*method, parameters);
    } else if (id && !message->get("result") && !message->get("error")) {
      refuse(*id, Failure::InvalidRequest, "a request must have a method");
    }
  }

  void onRequest(const json::Value& id, StringRef name, const json::Object& parameters) {
    if (wasShutDown_) return refuse(id, Failure::InvalidRequest, "the server has shut down");
    if (name == "initialize") return reply(id, initialize(parameters));
    if (state_ == State::New)
      return refuse(id, Failure::ServerNotInitialized, "'initialize' must come first");
    if (name == "shutdown") {
      finishChecks();
      wasShutDown_ = true;
      return reply(id, nullptr);
    }
    const Method* method = llvm::find_if(kMethods, [&](auto& each) { return each.name == name; });
    if (method == std::end(kMethods))
      return refuse(id, Failure::MethodNotFound, "unknown method '" + name + "'");
    const std::optional<StringRef> uri = member(parameters, {"textDocument", "uri"}).getAsString();
    const std::optional<Position> position = asPosition(member(parameters, {"position"}));
    if (!uri || (!position && method->answer != outline))
      return refuse(id, Failure::InvalidParams, "the document or the position is missing");
    const Document* document = workspace_.find(*uri);
    if (!document) return reply(id, nullptr);

    llvm::Expected<json::Value> result =
        Job([&](Job::Finish finish) {
          Diagnostics diagnostics(std::make_unique<Silence>(finish), {});
          const PreprocessedSource source = preprocess(
              document->path, document->text, workspace_.languageOf(*document), diagnostics);
          if (source.files.empty()) return finish(nullptr);
          const Meanings meanings = findMeanings(source, diagnostics);
          const size_t offset = Lines(document->text).offsetOf(position.value_or(Position()));
          finish(method->answer(
              {workspace_, *document, Index(source, meanings), parameters, abilities_, offset}));
        }).result();
    if (result) return reply(id, std::move(*result));
    refuse(id, Failure::InternalError,
           "brcc could not read this text: " + toString(result.takeError()));
  }

  json::Value initialize(const json::Object& parameters) {
    state_ = State::Running;
    const auto ability = [&](StringRef feature, StringRef name) -> const json::Value& {
      return member(parameters, {"capabilities", "textDocument", feature, name});
    };
    abilities_.nestsSymbols =
        ability("documentSymbol", "hierarchicalDocumentSymbolSupport") == true;
    const json::Array* formats = ability("hover", "contentFormat").getAsArray();
    abilities_.showsMarkdown = formats && llvm::is_contained(*formats, "markdown");
    return json::Object{{"capabilities", capabilities()},
                        {"serverInfo", json::Object{{"name", "brcc"}, {"version", BROOK_VERSION}}}};
  }

  void onNotification(StringRef name, const json::Object& parameters) {
    if (name == "workspace/didChangeWatchedFiles") {
      for (const auto& [identity, document] : workspace_.documents()) schedule(document);
      return;
    }
    const std::optional<StringRef> uri = member(parameters, {"textDocument", "uri"}).getAsString();
    const std::optional<StringRef> text =
        member(parameters, {"textDocument", "text"}).getAsString();
    if (!uri) return;
    const bool opens = name == "textDocument/didOpen" && text;
    Document* document = opens ? &workspace_.open(*uri, text->str()) : workspace_.find(*uri);
    if (!document) return;
    if (name == "textDocument/didClose") return close(*document);
    const json::Array* changes = parameters.getArray("contentChanges");
    if (name == "textDocument/didChange" && changes) {
      for (const json::Value& change : *changes) {
        if (change.getAsObject()) applyChange(*change.getAsObject(), document->text);
      }
    } else if (!opens && name != "textDocument/didSave") {
      return;
    }
    if (const auto version = member(parameters, {"textDocument", "version"}).getAsInteger())
      document->version = version;
    schedule(*document);
    scheduleReadersOf(*document);
  }

  void close(const Document& document) {
    if (check_ && checked_.uri == document.uri) check_.reset();
    publish(document, json::Array());
    scheduleReadersOf(document);
    workspace_.close(document);
  }

  void schedule(const Document& document) {
    if (!llvm::is_contained(waiting_, document.uri)) waiting_.push_back(document.uri);
    if (check_ && checked_.uri == document.uri && Clock::now() - started_ > kLongestStaleCheck)
      check_.reset();
  }

  void scheduleReadersOf(const Document& header) {
    const std::string identity = asUtf8(identityOf(header.path));
    for (const auto& [name, other] : workspace_.documents()) {
      // A first check that is under way may turn out to read it.
      const bool isUnknown = check_ && checked_.uri == other.uri && !other.reads;
      if (&other != &header && (isUnknown || (other.reads && other.reads->contains(identity))))
        schedule(other);
    }
  }

  void startCheck() {
    for (; !check_ && !waiting_.empty(); waiting_.pop_front()) {
      const Document* document = workspace_.find(waiting_.front());
      if (!document) continue;
      checked_ = {document->uri, {}, {}, document->version};
      started_ = Clock::now();
      check_ = std::make_unique<Job>(
          [&](Job::Finish finish) { check(workspace_, *document, options_, finish); });
    }
  }

  void finishCheck() {
    llvm::Expected<json::Value> result = std::exchange(check_, nullptr)->result();
    if (!result) return publish(checked_, failedCheck(toString(result.takeError())));
    const json::Object& found = *result->getAsObject();
    if (Document* document = workspace_.find(checked_.uri)) {
      std::set<std::string>& reads = document->reads.emplace();
      for (const json::Value& identity : *found.getArray("reads"))
        reads.emplace(identity.getAsString().value_or(""));
    }
    publish(checked_, member(found, {"diagnostics"}));
  }

  void finishChecks() {
    for (startCheck(); check_; startCheck()) finishCheck();
  }

  void publish(const Document& document, json::Value diagnostics) {
    json::Object parameters{{"uri", document.uri}, {"diagnostics", std::move(diagnostics)}};
    if (document.version) parameters["version"] = *document.version;
    send(json::Object{{"method", "textDocument/publishDiagnostics"},
                      {"params", std::move(parameters)}});
  }

  Workspace workspace_;
  CheckOptions options_;
  Abilities abilities_;
  State state_ = State::New;
  bool wasShutDown_ = false;
  /// The URIs of the buffers that have changed since their last check began.
  std::deque<std::string> waiting_;
  /// One runs at a time, while requests are answered. `checked_` has its URI and version.
  std::unique_ptr<Job> check_;
  Document checked_;
  Clock::time_point started_;
};

}  // namespace

int serve(LanguageOptions language, const KernelOptions& kernels, DiagnosticOptions diagnostics) {
  return Server(std::move(language), {kernels, diagnostics}).run();
}

}  // namespace brcc::lsp
