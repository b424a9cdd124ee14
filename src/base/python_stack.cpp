// Clients let go of the interpreter's lock around CUDA calls, and Python's own ways to get a frame
// need it. To take it here could deadlock with a thread that holds it and waits for the driver. But
// a thread's frames cannot change while that thread is in our code, so they are read in place.
#include "base/python_stack.h"

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace heddle {

// Null unless the process has them. None of them allocates or counts references.
namespace cpython {
[[gnu::weak]] const char* version() asm("Py_GetVersion");
[[gnu::weak]] int isInitialized() asm("Py_IsInitialized");
[[gnu::weak]] const char* threadState() asm("PyGILState_GetThisThreadState");
[[gnu::weak]] int lineAt(const void* code, int offset) asm("PyCode_Addr2Line");
[[gnu::weak]] ptrdiff_t lengthOf(const void* text) asm("PyUnicode_GetLength");
[[gnu::weak]] uint32_t characterAt(const void* text, ptrdiff_t index) asm("PyUnicode_ReadChar");
[[gnu::weak]] extern const char codeType asm("PyCode_Type");
} // namespace cpython

namespace {

constexpr int none = -1;

/// Offsets in CPython's structures, which stay as they are within a minor version.
struct Layout {
  std::string_view version;
  int record; ///< In the thread's state: the record that has the newest frame, if there is one.
  int newest; ///< In that record, or else in the thread's state.
  int previous, code, position, owner; ///< In a frame.
  int file, function, bytecode; ///< In a code object. With no `bytecode`, a position is an index.
};

constexpr std::array<Layout, 5> layouts = {{
    {"3.10.", none, 24, 24, 32, 96, none, 104, 112, none},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 120, 184},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 120, 192},
    {"3.13.", none, 72, 8, 0, 56, 70, 112, 120, 200},
    {"3.14.", none, 72, 8, 0, 56, 74, 112, 120, 208},
}};

const Layout* findLayout() {
  if (!cpython::version || !cpython::isInitialized || !cpython::threadState || !cpython::lineAt ||
      !cpython::lengthOf || !cpython::characterAt)
    return nullptr;
  const std::string_view version = cpython::version();
  if (version.find("free-threading") != std::string_view::npos) return nullptr;
  for (const Layout& layout : layouts)
    if (version.starts_with(layout.version)) return &layout;
  return nullptr;
}

template <class Type = const char*> Type field(const char* object, int offset) {
  Type value;
  std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
  return value;
}

/// As UTF-8. The bytes of a file's name that were not UTF-8 come back as they were.
std::string textOf(const char* object) {
  std::string text;
  for (ptrdiff_t i = 0, length = cpython::lengthOf(object); i < length; ++i) {
    const uint32_t c = cpython::characterAt(object, i);
    if (c < 0x80 || (c >= 0xDC80 && c <= 0xDCFF)) {
      text += static_cast<char>(c);
      continue;
    }
    const int more = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xFF80 >> more | c >> 6 * more);
    for (int part = more - 1; part >= 0; --part)
      text += static_cast<char>(0x80 | (c >> 6 * part & 0x3F));
  }
  return text;
}

/// Null for the frames that the interpreter adds for its own use.
const char* codeOf(const char* frame, const Layout& layout) {
  constexpr int firstInternalOwner = 3, typeOffset = 8;
  constexpr uintptr_t tags = 3;
  if (layout.owner != none && field<char>(frame, layout.owner) >= firstInternalOwner)
    return nullptr;
  const auto* code = reinterpret_cast<const char*>(field<uintptr_t>(frame, layout.code) & ~tags);
  return code && field(code, typeOffset) == &cpython::codeType ? code : nullptr;
}

int lineOf(const char* frame, const char* code, const Layout& layout) {
  constexpr int instructionBytes = 2;
  if (layout.bytecode == none)
    return cpython::lineAt(code, field<int>(frame, layout.position) * instructionBytes);
  return cpython::lineAt(code, field(frame, layout.position) - (code + layout.bytecode));
}

} // namespace

std::vector<PythonFrame> pythonStack(size_t most) {
  static const Layout* const layout = findLayout();
  const char* holder = layout && cpython::isInitialized() ? cpython::threadState() : nullptr;
  if (holder && layout->record != none) holder = field(holder, layout->record);
  if (!holder) return {};
  std::vector<PythonFrame> stack;
  for (const char* frame = field(holder, layout->newest); frame && stack.size() < most;
       frame = field(frame, layout->previous)) {
    const char* code = codeOf(frame, *layout);
    if (const int line = code ? lineOf(frame, code, *layout) : 0; line > 0) {
      stack.push_back({textOf(field(code, layout->file)), textOf(field(code, layout->function)),
                       static_cast<uint32_t>(line)});
    }
  }
  return stack;
}

} // namespace heddle
