// How a stream's contents can be owed instead of stored. The fusion layer implements these.
#ifndef BROOK_STREAM_PRODUCER_H
#define BROOK_STREAM_PRODUCER_H

#include <memory>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace brook::detail {

struct Contents;

/// Computes contents a tile at a time for a launch that reads them in order, and does not store
/// them. While one lives, its owner must ask for no other deferred contents. See Note [Turns].
class Feed {
public:
  /// Contents, and the buffer of the launch that reads them.
  struct Input {
    std::shared_ptr<Contents> contents;
    const abi::Parameter* parameter;
    unsigned slot;
  };

  virtual ~Feed() = default;

  /// Runs `fold`, whose units have `unitLength` elements, over the elements [begin, end).
  virtual void runInto(Dispatch& fold, uint64_t unitLength, uint64_t begin, uint64_t end) = 0;
  /// To be called once every element has been run.
  virtual void commit() = 0;
};

/// A call that has been deferred.
class Producer {
public:
  /// Gives `contents`, which it owes, their buffer. That may end the producer's life.
  virtual void produce(const std::shared_ptr<Contents>& contents) = 0;
  /// Null unless all the inputs, which it or other producers owe, can be fed to `fold` on `device`
  /// as `count` elements.
  virtual std::unique_ptr<Feed> feed(std::vector<Feed::Input> inputs, const abi::Kernel& fold,
                                     Device& device, uint64_t count) = 0;

protected:
  ~Producer() = default;
};

/// All the calls that have been deferred.
class Backlog {
public:
  /// Produces the contents of every stream, so that no deferred call is left to read any. The
  /// reason is for the profile.
  virtual void flush(std::string_view reason) = 0;

protected:
  ~Backlog() = default;
};

}  // namespace brook::detail

#endif
