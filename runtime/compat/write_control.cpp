// The handles of write queries and masks, and which of them are in force on a thread.
#include "brook/compat/write_control.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <memory>
#include <utility>

#include "api/context.h"
#include "api/thread_settings.h"
#include "base/fail.h"
#include "compat/masked_call.h"
#include "compat/write_state.h"

namespace brook {

using namespace detail;

struct SharedState::Body {
  virtual ~Body() = default;
  std::atomic<size_t> handles = 1;
};

SharedState::SharedState(const SharedState& other) noexcept : body_(other.body_) {
  if (body_) ++body_->handles;
}

SharedState& SharedState::operator=(SharedState other) noexcept {
  std::swap(body_, other.body_);
  return *this;
}

SharedState::~SharedState() {
  if (body_ && --body_->handles == 0) delete body_;
}

namespace {

// A thread refers to what is in force weakly, so dropping the last handle ends a query and unbinds
// a mask. The state is used within a turn.

struct Query {
  uint64_t written = 0;
  bool isOpen = false;
};

template <class State>
struct Owner : SharedState::Body {
  const std::shared_ptr<State> state = std::make_shared<State>();
};

thread_local std::weak_ptr<Mask> boundMask;
thread_local std::vector<std::weak_ptr<Query>> openQueries;

template <class State>
const std::shared_ptr<State>& stateOf(const SharedState& handle) {
  if (!handle.get()) fail("a write query or write mask must come from create()");
  return static_cast<Owner<State>*>(handle.get())->state;
}

void forgetEndedQueries() {
  std::erase_if(openQueries, [](const std::weak_ptr<Query>& entry) {
    const std::shared_ptr<Query> query = entry.lock();
    return !query || !query->isOpen;
  });
}

void setMode(const SharedState& mask, bool Mask::* mode, bool isOn) {
  const Turn turn = takeTurn();
  (*stateOf<Mask>(mask)).*mode = isOn;
}

}  // namespace

void detail::submitUnderWriteControl(const CallRequest& request) {
  std::shared_ptr<Mask> mask = boundMask.lock();
  {
    const Turn turn = takeTurn();
    forgetEndedQueries();
    if (mask && !mask->isTesting && !mask->isSetting) mask = nullptr;
  }
  if (!mask && openQueries.empty()) return submit(request);
  const uint64_t written = submitMasked(request, mask.get());
  const Turn turn = takeTurn();
  for (const std::weak_ptr<Query>& entry : openQueries) {
    if (const std::shared_ptr<Query> query = entry.lock()) query->written += written;
  }
}

write_query write_query::create() {
  write_query query;
  query.state_ = SharedState(new Owner<Query>);
  return query;
}

void write_query::begin() const {
  end();
  const Turn turn = takeTurn();
  *stateOf<Query>(state_) = {.written = 0, .isOpen = true};
  openQueries.push_back(stateOf<Query>(state_));
  hasWriteControl = true;
}

void write_query::end() const {
  const Turn turn = takeTurn();
  stateOf<Query>(state_)->isOpen = false;
  forgetEndedQueries();
}

bool write_query::poll() const {
  const Turn turn = takeTurn();
  return !stateOf<Query>(state_)->isOpen;
}

int write_query::count() const {
  const Turn turn = takeTurn();
  return static_cast<int>(std::min<uint64_t>(stateOf<Query>(state_)->written, INT_MAX));
}

write_mask write_mask::create(int height, int width) {
  if (height < 0 || width < 0)
    fail("a write mask's extents cannot be negative, but are <", height, ", ", width, ">");
  write_mask handle;
  handle.state_ = SharedState(new Owner<Mask>);
  Mask& mask = *stateOf<Mask>(handle.state_);
  mask.extents = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1, 1};
  mask.flags.resize(volume(mask.extents));
  return handle;
}

void write_mask::bind() const {
  const Turn turn = takeTurn();
  boundMask = stateOf<Mask>(state_);
  hasWriteControl = true;
}

void write_mask::unbind() const {
  if (boundMask.lock() == stateOf<Mask>(state_)) boundMask.reset();
}

void write_mask::clear() const {
  const Turn turn = takeTurn();
  HostVector<bool>& flags = stateOf<Mask>(state_)->flags;
  flags.assign(flags.size(), false);
}

void write_mask::enableTest() const { setMode(state_, &Mask::isTesting, true); }
void write_mask::disableTest() const { setMode(state_, &Mask::isTesting, false); }
void write_mask::enableSet() const { setMode(state_, &Mask::isSetting, true); }
void write_mask::disableSet() const { setMode(state_, &Mask::isSetting, false); }

}  // namespace brook
