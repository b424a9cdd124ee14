// Forwards an entry point of a program's built-in runtime to the function of that name in ours.
//
// Entry points are overwritten while the dynamic linker is still mapping files, when no library
// can be loaded. So each jumps through a slot, which is filled by the first call.
#pragma once

#include "loader/names.h"

#include <atomic>
#include <cstddef>
#include <string_view>

namespace heddle::loader {

/// What a jump goes through, with the address of this in r11.
struct LazyTarget {
  using Finder = void*(LazyTarget&);

  std::atomic<void*> target{};
  Finder* find = nullptr;

  /// The first jump calls `finder` for the target.
  void findWith(Finder* finder);
};

/// The bytes that `writeJump` overwrites.
constexpr size_t jumpSize = 13;

/// Makes the writable `code` jump to our function `name`. False if there is no slot for the name.
/// Callers are serialised by the dynamic linker's lock.
bool writeJump(char* code, std::string_view name, Generation generation);

} // namespace heddle::loader
