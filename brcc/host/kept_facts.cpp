#include "host/kept_facts.h"

#include <type_traits>

namespace brcc {
namespace {

// Each of these names all the members of its struct, so a new one cannot be forgotten.

void visitMembers(ElementSpelling& spelling, auto& visit) {
  auto& [kernel, written, host] = spelling;
  visit(kernel, written, host);
}

void visitMembers(HostArgument& argument, auto& visit) {
  auto& [kind, element, isTyped, text, offset, spellingBegin, spellingEnd] = argument;
  visit(kind, element, isTyped, text, offset, spellingBegin, spellingEnd);
}

void visitMembers(HostCall& call, auto& visit) {
  auto& [name, offset, isKernel, isTemplate, isResolved, isDependent, hasTemplateArguments,
         nameOffset, arguments, expected] = call;
  visit(name, offset, isKernel, isTemplate, isResolved, isDependent, hasTemplateArguments,
        nameOffset, arguments, expected);
}

void visitMembers(HostInstantiation& instantiation, auto& visit) {
  auto& [name, arguments, offset] = instantiation;
  visit(name, arguments, offset);
}

void visitMembers(HostError& error, auto& visit) {
  auto& [offset, message] = error;
  visit(offset, message);
}

void visitMembers(HostFacts& facts, auto& visit) {
  auto& [calls, instantiations, errors] = facts;
  visit(calls, instantiations, errors);
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

/// A number is its digits and a space. A string or a list follows its length.
class Writer {
public:
  void operator()(auto&... members) { (write(members), ...); }

  std::string text;

private:
  void write(Number auto number) { text += std::to_string(static_cast<uint64_t>(number)) + ' '; }
  void write(std::string& string) {
    write(string.size());
    text += string;
  }
  void write(std::optional<size_t>& number) {
    write(number.has_value());
    write(number.value_or(0));
  }
  template <class T>
  void write(std::vector<T>& list) {
    write(list.size());
    for (T& item : list) write(item);
  }
  template <class T>
    requires std::is_aggregate_v<T>
  void write(T& record) {
    visitMembers(record, *this);
  }
};

class Reader {
public:
  explicit Reader(llvm::StringRef text) : rest_(text) {}

  void operator()(auto&... members) { (read(members), ...); }

private:
  uint64_t takeNumber() {
    uint64_t number = 0;
    rest_.consumeInteger(10, number);
    rest_.consume_front(" ");
    return number;
  }

  template <Number T>
  void read(T& number) {
    number = static_cast<T>(takeNumber());
  }
  void read(std::string& string) {
    const uint64_t size = takeNumber();
    string = rest_.take_front(size);
    rest_ = rest_.substr(size);
  }
  void read(std::optional<size_t>& number) {
    const bool isGiven = takeNumber() != 0;
    const uint64_t value = takeNumber();
    if (isGiven) number = value;
  }
  template <class T>
  void read(std::vector<T>& list) {
    list.resize(takeNumber());
    for (T& item : list) read(item);
  }
  template <class T>
    requires std::is_aggregate_v<T>
  void read(T& record) {
    visitMembers(record, *this);
  }

  llvm::StringRef rest_;
};

}  // namespace

std::string writeFacts(HostFacts facts) {
  Writer writer;
  writer(facts);
  return writer.text;
}

HostFacts readFacts(llvm::StringRef text) {
  HostFacts facts;
  Reader reader(text);
  reader(facts);
  return facts;
}

}  // namespace brcc
