#include "check/host/library_calls.h"

#include "check/host/imports.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// What _FORTIFY_SOURCE calls, under names that are ours to declare.
extern "C" {
ssize_t fortifiedRead(int, void*, size_t, size_t) __asm__("__read_chk");
ssize_t fortifiedPread(int, void*, size_t, off_t, size_t) __asm__("__pread_chk");
ssize_t fortifiedRecv(int, void*, size_t, size_t, int) __asm__("__recv_chk");
ssize_t fortifiedRecvfrom(int, void*, size_t, size_t, int, sockaddr*,
                          socklen_t*) __asm__("__recvfrom_chk");
size_t fortifiedFread(void*, size_t, size_t, size_t, FILE*) __asm__("__fread_chk");
size_t fortifiedFreadUnlocked(void*, size_t, size_t, size_t, FILE*) __asm__("__fread_unlocked_chk");
}

namespace heddle::check {
namespace {

std::atomic<WatchedBuffers*> current = nullptr;

/// The library writes to a buffer unless it is const.
template <class Void> constexpr Use useOf = std::is_const_v<Void> ? Use::Read : Use::Write;

template <class Void> class Buffer {
public:
  Buffer(Void* start, size_t bytes)
      : start_(start), open_(current.load()->bypass(start, bytes)), bytes_(bytes) {}

  Void* get() const { return open_ != nullptr ? open_.get() : start_; }
  void used(size_t bytes) const {
    if (open_ != nullptr) current.load()->note(start_, std::min(bytes, bytes_), useOf<Void>);
  }
  ssize_t finish(ssize_t result) const {
    if (result > 0) used(result);
    return result;
  }

private:
  Void* start_;
  std::shared_ptr<void> open_;
  size_t bytes_;
};

template <auto real, class Void, class... Rest>
ssize_t plain(int file, Void* start, size_t bytes, Rest... rest) {
  const Buffer buffer(start, bytes);
  return buffer.finish(real(file, buffer.get(), bytes, rest...));
}

ssize_t randomBytes(void* start, size_t bytes, unsigned flags) {
  const Buffer buffer(start, bytes);
  return buffer.finish(getrandom(buffer.get(), bytes, flags));
}

template <auto real, class Void>
size_t buffered(Void* start, size_t size, size_t count, FILE* file) {
  const Buffer buffer(start, size * count);
  const size_t done = real(buffer.get(), size, count, file);
  buffer.used(size * done);
  return done;
}

template <auto real>
size_t bufferedAndFortified(void* start, size_t room, size_t size, size_t count, FILE* file) {
  const Buffer buffer(start, size * count);
  const size_t done = real(buffer.get(), room, size, count, file);
  buffer.used(size * done);
  return done;
}

/// The buffers of one scattering or gathering call.
template <class Void> class Parts {
public:
  Parts(const iovec* list, size_t count) : given_(list) {
    const auto parts = std::span(list, list != nullptr && count <= IOV_MAX ? count : 0);
    if (std::ranges::none_of(parts,
                             [](iovec part) { return current.load()->mayHold(part.iov_base); }))
      return;
    for (const auto& [start, bytes] : parts)
      open_.push_back({const_cast<void*>(buffers_.emplace_back(start, bytes).get()), bytes});
  }

  bool areUnwatched() const { return open_.empty(); }
  iovec* get() { return areUnwatched() ? const_cast<iovec*>(given_) : open_.data(); }
  ssize_t finish(ssize_t result) const {
    size_t left = std::max<ssize_t>(result, 0);
    for (size_t i = 0; i < open_.size(); left -= std::min(left, open_[i++].iov_len))
      buffers_[i].used(left);
    return result;
  }

private:
  const iovec* given_;
  std::vector<Buffer<Void>> buffers_;
  std::vector<iovec> open_;
};

template <auto real, class Void, class... Rest>
ssize_t scattered(int file, const iovec* list, int count, Rest... rest) {
  Parts<Void> parts(list, count);
  return parts.finish(real(file, parts.get(), count, rest...));
}

template <auto real, class Void, class Message>
ssize_t message(int file, Message* given, int flags) {
  if (given == nullptr) return real(file, given, flags);
  Parts<Void> parts(given->msg_iov, given->msg_iovlen);
  msghdr changed = *given;
  changed.msg_iov = parts.get();
  const ssize_t result = real(file, &changed, flags);
  changed.msg_iov = given->msg_iov;
  if constexpr (!std::is_const_v<Message>) *given = changed;
  return parts.finish(result);
}

/// Opens the parts of every message for one call, which returns how many messages it moved.
template <auto real, class Void, class... Rest>
int messages(int file, mmsghdr* given, unsigned count, int flags, Rest... rest) {
  const auto all = std::span(given, given != nullptr ? std::min<unsigned>(count, IOV_MAX) : 0);
  std::vector<mmsghdr> changed(all.begin(), all.end());
  std::vector<Parts<Void>> parts;
  parts.reserve(all.size());
  for (mmsghdr& each : changed)
    each.msg_hdr.msg_iov = parts.emplace_back(each.msg_hdr.msg_iov, each.msg_hdr.msg_iovlen).get();
  if (std::ranges::all_of(parts, &Parts<Void>::areUnwatched))
    return real(file, given, count, flags, rest...);
  const int done = real(file, changed.data(), static_cast<unsigned>(all.size()), flags, rest...);
  for (int i = 0; i < done; ++i) {
    parts[i].finish(changed[i].msg_len);
    changed[i].msg_hdr.msg_iov = all[i].msg_hdr.msg_iov;
    all[i] = changed[i];
  }
  return done;
}

// These are judged first, as a kernel may be waiting for what they write. If a page is closed
// meanwhile, they only fault.
template <class Void> Void* judged(Void* start, size_t bytes) {
  if (!current.load()->mayBeClosed(start)) return start;
  const Buffer buffer(start, bytes);
  buffer.used(bytes);
  return buffer.get();
}

void* copy(void* to, const void* from, size_t bytes) {
  from = judged(from, bytes);
  std::memmove(judged(to, bytes), from, bytes);
  return to;
}

void* fill(void* to, int value, size_t bytes) {
  std::memset(judged(to, bytes), value, bytes);
  return to;
}

template <class Function> Replacement by(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

void replace(WatchedBuffers& buffers, bool withCopies) {
  using In = void;
  using Out = const void;
  static const Replacement all[] = {
      by("read", plain<read, In>),
      by("__read_chk", plain<fortifiedRead, In, size_t>),
      by("pread", plain<pread, In, off_t>),
      by("pread64", plain<pread, In, off_t>),
      by("__pread_chk", plain<fortifiedPread, In, off_t, size_t>),
      by("__pread64_chk", plain<fortifiedPread, In, off_t, size_t>),
      by("recv", plain<recv, In, int>),
      by("__recv_chk", plain<fortifiedRecv, In, size_t, int>),
      by("recvfrom", plain<recvfrom, In, int, sockaddr*, socklen_t*>),
      by("__recvfrom_chk", plain<fortifiedRecvfrom, In, size_t, int, sockaddr*, socklen_t*>),
      by("write", plain<write, Out>),
      by("pwrite", plain<pwrite, Out, off_t>),
      by("pwrite64", plain<pwrite, Out, off_t>),
      by("send", plain<send, Out, int>),
      by("sendto", plain<sendto, Out, int, const sockaddr*, socklen_t>),
      by("readv", scattered<readv, In>),
      by("preadv", scattered<preadv, In, off_t>),
      by("preadv64", scattered<preadv, In, off_t>),
      by("preadv2", scattered<preadv2, In, off_t, int>),
      by("preadv64v2", scattered<preadv2, In, off_t, int>),
      by("writev", scattered<writev, Out>),
      by("pwritev", scattered<pwritev, Out, off_t>),
      by("pwritev64", scattered<pwritev, Out, off_t>),
      by("pwritev2", scattered<pwritev2, Out, off_t, int>),
      by("pwritev64v2", scattered<pwritev2, Out, off_t, int>),
      by("recvmsg", message<recvmsg, In, msghdr>),
      by("sendmsg", message<sendmsg, Out, const msghdr>),
      by("recvmmsg", messages<recvmmsg, In, timespec*>),
      by("sendmmsg", messages<sendmmsg, Out>),
      by("fread", buffered<fread, In>),
      by("fread_unlocked", buffered<fread_unlocked, In>),
      by("__fread_chk", bufferedAndFortified<fortifiedFread>),
      by("__fread_unlocked_chk", bufferedAndFortified<fortifiedFreadUnlocked>),
      by("fwrite", buffered<fwrite, Out>),
      by("fwrite_unlocked", buffered<fwrite_unlocked, Out>),
      by("getrandom", randomBytes),
      by("memcpy", copy),
      by("memmove", copy),
      by("memset", fill),
  };
  constexpr size_t copies = 3; // They come last.
  current = &buffers;
  replaceImports(std::span(all).first(std::size(all) - (withCopies ? 0 : copies)));
}

} // namespace

void replaceSystemCalls(WatchedBuffers& buffers) { replace(buffers, false); }
void replaceLibraryCalls(WatchedBuffers& buffers) { replace(buffers, true); }

} // namespace heddle::check
