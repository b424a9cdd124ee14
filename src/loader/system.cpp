#include "loader/system.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace heddle::loader {
namespace {

/// A negative result is an error number.
long systemCall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0) {
  long result = 0;
  asm volatile("mov %5, %%r10; mov %6, %%r8; xor %%r9d, %%r9d; syscall"
               : "=a"(result)
               : "a"(number), "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
               : "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
  return result;
}

long word(const void* pointer) { return reinterpret_cast<long>(pointer); }

class Line {
public:
  // As in base/log.h, a path must not be able to drive the terminal.
  void add(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    for (const char c : text) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte >= 0x20 && byte != 0x7f) {
        put(c);
      } else {
        for (const char part : {'\\', 'x', digits[byte / 16], digits[byte % 16]}) put(part);
      }
    }
  }

  void write() {
    text_[size_++] = '\n';
    while (systemCall(SYS_write, STDERR_FILENO, word(text_.data()), size_) == -EINTR) {
    }
  }

private:
  void put(char c) {
    if (size_ + 1 < text_.size()) text_[size_++] = c;
  }

  std::array<char, 4096> text_{};
  size_t size_ = 0;
};

void say(std::string_view prefix, Message parts) {
  Line line;
  line.add(prefix);
  for (const std::string_view part : parts) line.add(part);
  line.write();
}

} // namespace

void sayError(Message parts) { say("heddle: error: ", parts); }

void sayWarning(Message parts) { say("heddle: warning: ", parts); }

void exitProcess(int status) {
  for (;;) systemCall(SYS_exit_group, status);
}

void execute(const char* path, char** arguments, char** environment) {
  systemCall(SYS_execve, word(path), word(arguments), word(environment));
}

std::string_view environmentValue(char** environment, std::string_view prefix) {
  for (; *environment; ++environment) {
    if (std::string_view(*environment).starts_with(prefix)) return *environment + prefix.size();
  }
  return {};
}

bool protect(uintptr_t begin, uintptr_t end, int protection) {
  begin -= begin % pageSize;
  return systemCall(SYS_mprotect, begin, end - begin, protection) == 0;
}

MappedFile::MappedFile(const char* path) {
  const long descriptor = systemCall(SYS_open, word(path), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const long size = systemCall(SYS_lseek, descriptor, 0, SEEK_END);
  const long address = systemCall(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, descriptor);
  if (address > 0) bytes_ = {reinterpret_cast<const char*>(address), static_cast<size_t>(size)};
  systemCall(SYS_close, descriptor);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) systemCall(SYS_munmap, word(bytes_.data()), bytes_.size());
}

} // namespace heddle::loader
