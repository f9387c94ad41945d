// How a stream's contents can be owed instead of stored. The fusion layer implements these.
#ifndef BROOK_STREAM_PRODUCER_H
#define BROOK_STREAM_PRODUCER_H

#include <memory>

#include "device/device.h"

namespace brook::detail {

struct Contents;

/// Computes contents a tile at a time for a launch that reads them in order, and does not store
/// them. While one lives, its owner must ask for no other deferred contents. See Note [Turns].
class Feed {
public:
  virtual ~Feed() = default;

  /// Runs `fold` over the elements [begin, end), with each tile as its buffer `slot`.
  virtual void runInto(Dispatch& fold, unsigned slot, uint64_t begin, uint64_t end) = 0;
  /// To be called once every element has been run.
  virtual void commit() = 0;
};

/// A call that has been deferred.
class Producer {
public:
  /// Gives `contents`, which it owes, their buffer. That may end the producer's life.
  virtual void produce(const std::shared_ptr<Contents>& contents) = 0;
  /// Null unless it can feed them to `device` as `count` elements.
  virtual std::unique_ptr<Feed> feed(const std::shared_ptr<Contents>& contents, Device& device,
                                     uint64_t count) = 0;

protected:
  ~Producer() = default;
};

/// All the calls that have been deferred.
class Backlog {
public:
  /// Produces the contents of every stream, so that no deferred call is left to read any.
  virtual void flush() = 0;

protected:
  ~Backlog() = default;
};

}  // namespace brook::detail

#endif
