// Prints the body of one function as OpenCL C, a statement for each instruction. It decides
// nothing: the passes have. Memory is in print_memory.cpp and print_transposes.cpp, and the rest in
// printer.cpp.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/raw_ostream.h>

#include "codegen/library.h"
#include "codegen/shared_gathers.h"

namespace brcc::codegen {

class Printer {
public:
  Printer(const ir::Function& function, Dialect dialect, Library& library);

  /// Has loads from these buffers ask a chain instead. See Note [Steps] in brook/abi.h.
  void feed(llvm::ArrayRef<const ir::Memory*> buffers) { fed_ = buffers; }

  /// The statements. They expect `args`, the buffers, and on a CPU `begin` and `end`.
  std::string body();

  std::string use(const ir::Value* value);
  /// The declaration of a pointer to a buffer, without its name.
  std::string pointerType(const ir::Memory& buffer) const;
  const std::string& nameOf(const ir::Memory& memory);

  /// The arguments that were used so far, by offset, and the name of each in `args`.
  const std::map<uint64_t, const ir::Value*>& arguments() const { return arguments_; }
  std::string memberName(const ir::Value& argument) const;

private:
  /// Drivers refuse more than 256 levels of braces, and each early return nests what follows it.
  /// So from this depth on, control flow is printed as labels and jumps.
  static constexpr unsigned kFlatDepth = 100;

  llvm::raw_ostream& line() { return out_.indent(2 * std::min(depth_, kFlatDepth)); }
  std::vector<std::string> uses(llvm::ArrayRef<const ir::Value*> values);
  void define(const ir::Value* value, const std::string& expression);
  void declare(llvm::ArrayRef<const ir::Value*> values);
  void assign(llvm::ArrayRef<const ir::Value*> targets, llvm::ArrayRef<const ir::Value*> values);
  std::string temporary(ir::Type type, const std::string& expression);

  void block(const ir::Block& block, const ir::Instruction* owner);
  void instruction(const ir::Instruction& instruction, const ir::Instruction* owner);
  void observe(const ir::Instruction& event);
  void flatIf(const ir::Instruction& branch);
  void loop(const ir::Instruction& loop);
  std::string newLabel() { return "label" + std::to_string(nameCount_++); }
  std::string expression(const ir::Instruction& instruction);
  std::string infix(const ir::Instruction& instruction, llvm::StringRef symbol);
  std::string select(const ir::Instruction& instruction);
  /// `type` is that of the sources.
  std::string shuffle(ir::Type type, llvm::ArrayRef<std::string> sources,
                      llvm::ArrayRef<unsigned> picks);

  // print_memory.cpp
  const ir::Value* streamingStores() const;
  std::string arrays();
  std::string startOf(const ir::Memory& memory);
  std::string address(const ir::Instruction& access, unsigned field);
  std::string gatherBase(const ir::Instruction& gather, const std::string& pointer);
  std::string number(const ir::Instruction& access, size_t offset);
  void memory(const ir::Instruction& access);
  void moveInWords(const ir::Instruction& access);
  void loadFed(const ir::Instruction& load);
  void loadLanes(const ir::Instruction& load);
  void storeLanes(const ir::Instruction& store);
  void perLane(const ir::Instruction& access, ir::Op op, ir::Type offsetsType,
               llvm::ArrayRef<std::string> addressing);
  bool gathersWholeElements(const ir::Instruction& gather);

  // shared_gathers.cpp
  void callSharedGather(llvm::ArrayRef<const ir::Instruction*> body);

  // print_transposes.cpp
  std::vector<std::string> transpose(ir::Type type, std::vector<std::string> rows);
  std::vector<std::string> loadColumns(const ir::Instruction& load,
                                       llvm::function_ref<std::string(unsigned)> pointerOf);
  void gatherNeighbours(const ir::Instruction& gather);
  void loadTransposed(const ir::Instruction& load);
  void storeTransposed(const ir::Instruction& store, llvm::ArrayRef<std::string> fields);

  const ir::Function& function_;
  Dialect dialect_;
  Library& library_;
  std::string text_;
  llvm::raw_string_ostream out_{text_};
  unsigned depth_ = 0;
  unsigned nameCount_ = 0;
  /// The statement that leaves the innermost loop.
  std::string exit_;
  llvm::ArrayRef<const ir::Memory*> fed_;
  SharedGathers sharedGathers_;
  bool hasStreamed_ = false;
  llvm::DenseMap<const ir::Value*, std::string> names_;
  llvm::MapVector<const ir::Memory*, std::string> memories_;
  std::map<uint64_t, const ir::Value*> arguments_;
};

}  // namespace brcc::codegen
