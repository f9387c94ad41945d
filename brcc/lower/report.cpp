#include "lower/report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "ir/abi_scalar.h"
#include "ir/launch.h"

namespace brcc::lower {
namespace {

namespace abi = brook::abi;
using abi::ReportHeader;
using ir::AtomicKind;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

constexpr uint32_t kNoSite = UINT32_MAX;
constexpr unsigned kWordBits = 32;

const char* conversionFor(Scalar index) {
  return ir::isFloat(index) ? "%.9g" : ir::isSigned(index) ? "%lld" : "%llu";
}

}  // namespace

Reporter::Reporter(ir::Builder& builder, State& state, const Kernel& kernel)
    : b(builder),
      state_(state),
      kernel_(kernel),
      mayFault_(kernel.checksBounds ||
                sema::reaches(kernel.function, std::mem_fn(&sema::Function::asserts))) {
  if (!mayFault_) return;
  faultSite_ = state.addRegister(word(kNoSite));
  for (uint32_t i = abi::kRecordHeadWords; i < abi::kFaultWords; ++i) {
    faultWords_.push_back(state.addRegister(word(0)));
  }
}

Values Reporter::wordsOf(llvm::ArrayRef<const Value*> numbers) {
  Values words;
  for (const Value* number : numbers) {
    if (ir::isFloat(number->scalar())) number = b.bitcast(number, ir::unsignedOf(number->scalar()));
    const bool isWide = ir::bitsOf(number->scalar()) > kWordBits;
    words.push_back(b.convert(number, Scalar::U32));
    words.push_back(isWide ? b.convert(b.shr(number, kWordBits), Scalar::U32) : word(0));
  }
  return words;
}

const Value* Reporter::instanceNumber() {
  const Value* number = b.constant(Scalar::U64, 0);
  for (unsigned axis = abi::kMaxRank; axis-- > 0;) {
    const Value* extent = b.convert(ir::LaunchValues(b.context()).extent(axis), Scalar::U64);
    number = b.add(b.mul(number, extent), b.convert(state_.position()[axis], Scalar::U64));
  }
  return number;
}

const Value* Reporter::update(size_t headerOffset, AtomicKind kind, const Value* operand) {
  return b.access(Op::Atomic, kernel_.layout.find(sema::Role::Report)->buffer, 0U,
                  {b.constant(Scalar::U64, headerOffset / sizeof(uint32_t)), operand}, 1, kind)[0];
}

void Reporter::writeRecord(const Value* start, const Value* site,
                           llvm::ArrayRef<const Value*> words) {
  Values record{site};
  record.append(wordsOf(instanceNumber()));
  llvm::append_range(record, words);
  const ir::Memory* buffer = kernel_.layout.find(sema::Role::Report)->buffer;
  for (const auto [i, each] : llvm::enumerate(record)) {
    b.store(buffer, b.add(b.convert(start, Scalar::U64), i), each);
  }
}

void Reporter::print(const sema::Expr& call, llvm::ArrayRef<const Value*> numbers) {
  if (isMuted_) return;
  const Value* site = word(kernel_.sites.numberOf({call.location, call.pieces}));
  const Values words = wordsOf(numbers);
  const Value* start = update(offsetof(ReportHeader, printedWords), AtomicKind::Add,
                              word(abi::kRecordHeadWords + words.size()));
  b.branch(
      b.lt(start, abi::kMostPrintedWords),
      [&] { return writeRecord(b.add(start, abi::kFirstPrintedWord), site, words), Values(); },
      [&] {
        // Taking the count back keeps it from wrapping round to where there seems to be room.
        update(offsetof(ReportHeader, printedWords), AtomicKind::Min, word(abi::kMostPrintedWords));
        update(offsetof(ReportHeader, hasDropped), AtomicKind::Or, word(1));
        return Values();
      });
}

const Value* Reporter::hasFaulted() {
  return mayFault_ ? b.ne(state_[faultSite_], kNoSite) : b.boolean(false);
}

void Reporter::require(const Value* holds, Site site, llvm::ArrayRef<const Value*> numbers) {
  if (holds->isConstant(1)) return;
  const Value* keeps = b.bitOr(holds, hasFaulted());
  state_[faultSite_] = b.select(keeps, state_[faultSite_], kernel_.sites.numberOf(std::move(site)));
  for (const auto [target, fresh] : llvm::zip(faultWords_, wordsOf(numbers))) {
    state_[target] = b.select(keeps, state_[target], fresh);
  }
}

void Reporter::requireIndex(const Value* isInRange, llvm::ArrayRef<const Value*> subscripts,
                            Site site, const std::string& container) {
  for (const Value* subscript : subscripts) {
    const Scalar scalar = subscript->scalar();
    if (ir::isFloat(scalar)) isInRange = b.bitAnd(isInRange, b.eq(subscript, subscript));
    site.pieces.push_back(
        {site.pieces.empty() ? "index [" : "][", conversionFor(scalar), ir::abiScalar(scalar)});
  }
  site.pieces.push_back({"] is outside " + container});
  require(isInRange, std::move(site), subscripts);
}

void Reporter::checkElement(const Place& element, llvm::ArrayRef<const Value*> coordinates,
                            Location where) {
  const auto stream = static_cast<uint32_t>(element.stream - kernel_.layout.slots.data());
  const Values subscripts(llvm::reverse(coordinates));
  requireIndex(element.isInRange, subscripts, {where, {}, stream}, "");
  if (element.stream->role != sema::Role::Gather) return;

  SlotAccess gather(b, *element.stream);
  const Value* isForeseen = b.boolean(true);
  for (const auto [axis, coordinate] : llvm::enumerate(coordinates)) {
    isForeseen =
        b.bitAnd(isForeseen, gather.isInFootprint(coordinate, state_.position()[axis], axis));
  }
  requireIndex(isForeseen, subscripts, {where, {}, stream}, "what brcc foresaw for ");
}

void Reporter::checkSubscript(const Place& part, const sema::Type& whole, const Value* index,
                              const sema::Expr& base, Location where) {
  const char* noun = whole.isArray() ? "array" : "vector";
  const char* article = whole.isArray() ? "an" : "a";
  const uint32_t length = whole.isArray() ? whole.count : whole.width;
  const sema::Variable* root = sema::rootOf(base);
  std::string container;
  if (base.kind == sema::Expr::Kind::Variable) {
    container = llvm::formatv("{0} '{1}' of length {2}", noun, root->name, length);
  } else {
    container = llvm::formatv("{0} {1} of length {2}", article, noun, length);
    if (root) container += " in '" + root->name + "'";
  }
  requireIndex(part.isInRange, index, {where, {}}, container);
}

void Reporter::checkPush(const Value* hasRoom, const Slot& vout, Location where) {
  const uint32_t bound = vout.variable->pushBound;
  const std::string text = llvm::formatv("push number {0} is past the bound of vout[{1}] '{2}'",
                                         bound + 1, bound, vout.name);
  require(hasRoom, {where, {{text}}}, {});
}

void Reporter::finishRun() {
  if (!mayFault_) return;
  const Value* isHeard = b.bitAnd(hasFaulted(), b.boolean(!isMuted_));
  const Value* site = std::exchange(state_[faultSite_], word(kNoSite));
  Values words;
  for (const unsigned each : faultWords_) words.push_back(std::exchange(state_[each], word(0)));
  b.when(isHeard, [&] {
    const Value* own = b.convert(b.min(instanceNumber(), UINT32_MAX - 1), Scalar::U32);
    b.when(b.lt(own, update(offsetof(ReportHeader, earliest), AtomicKind::Min, own)), [&] {
      const Value* slot = update(offsetof(ReportHeader, faultCount), AtomicKind::Add, word(1));
      b.when(b.lt(slot, abi::kMostFaults), [&] {
        writeRecord(b.add(b.mul(slot, abi::kFaultWords), abi::kFirstFaultWord), site, words);
      });
    });
  });
}

}  // namespace brcc::lower
