// A call on its way to MPI. Every argument of MPI's is an integer or a pointer, so all calls can be
// taken and passed on as one list of words.
#pragma once

#include "mpi/traffic.h"

#include <array>

namespace heddle::mpi {

using Word = uintptr_t;
constexpr size_t mostArguments = 13;
using Arguments = std::array<Word, mostArguments>;

/// An argument that points to the program's data.
struct Buffer {
  Word* word;

  bool isInPlace() const { return *word == inPlace; }
};

/// Elements of a buffer. They start `elements` extents and `bytes` bytes into it.
struct Block {
  int64_t count = 0;
  Type type = nullptr;
  int64_t elements = 0, bytes = 0;
};
using Blocks = std::vector<Block>;

class Call {
public:
  /// `name` lasts for ever.
  Call(std::string_view name, void* original, const Arguments& arguments)
      : name_(name), original_(original), arguments_(arguments) {}

  std::string_view name() const { return name_; }

  /// Calls `function` with this and as many arguments as it takes.
  template <class Result, class... Taken> Result unpack(Result (*function)(Call&, Taken...)) {
    taken_ = sizeof...(Taken);
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return function(*this, argument<Taken>(Index)...);
    }(std::index_sequence_for<Taken...>());
  }
  /// An argument after those that were unpacked.
  Word& following(size_t index = 0) { return arguments_.at(taken_ + index); }

  /// Makes the real call.
  int make() const;

  // What the call does, as the function that is unpacked describes it. These throw Error.

  /// If not, nothing needs to be said of the buffer.
  static bool mayMatter(Buffer buffer) {
    return *buffer.word == bottom || host().watches(*buffer.word);
  }
  void reads(Buffer buffer, const Blocks& blocks) { use(buffer, blocks, &MessageBuffer::read); }
  void writes(Buffer buffer, const Blocks& blocks) { use(buffer, blocks, &MessageBuffer::written); }
  /// Writes as much as the status will say.
  void fills(Buffer buffer, Block block);

  void sendsTo(Comm comm, int peer, int tag);
  void receivesIn(Comm comm);
  void meets(Comm comm, Traffic::Senders senders);

  /// Once it is described. Each buffer in CUDA's memory becomes one that MPI can use.
  Traffic prepare();

private:
  struct Described {
    Word* word;
    MessageBuffer buffer;
  };

  template <class T> T argument(size_t index) {
    if constexpr (std::is_same_v<T, Buffer>) {
      buffers_.push_back({&arguments_[index], {arguments_[index]}});
      return {&arguments_[index]};
    } else if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(arguments_[index]);
    } else {
      return static_cast<T>(arguments_[index]);
    }
  }

  /// False if the buffer is not CUDA's.
  bool use(Buffer buffer, const Blocks& blocks, std::vector<Stripe> MessageBuffer::* stripes);

  std::string_view name_;
  void* original_;
  Arguments arguments_;
  size_t taken_ = 0;
  std::vector<Described> buffers_;
  Traffic traffic_;
};

} // namespace heddle::mpi
