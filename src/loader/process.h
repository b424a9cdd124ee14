// The process that the loader lives in: its files, and the way into its own libc.
#pragma once

#include "loader/installation.h"
#include "loader/names.h"
#include "loader/system.h"

#include <link.h>

namespace heddle::loader {

struct Process {
  char** arguments = nullptr;
  char** environment = nullptr; ///< As it was at the start.
  InstalledPath driver{};       ///< What the process gets for libcuda.so.1.
  InstalledPath runtime{}, runtime12{};
  const link_map* libc = nullptr;
  bool holdsPyTorch = false;
  bool started = false; ///< Whether what loads from now on comes through `dlopen`.

  /// Takes note of an object that has been mapped.
  void add(const link_map& object, Lmid_t space);

  const char* executable() const;
  /// What messages call the object.
  const char* nameOf(const link_map& object) const;
  /// Where the object can be read.
  const char* fileOf(const link_map& object) const;

  /// Loads a library among the program's own, for good. Null if that fails. The program's code must
  /// be running already.
  const link_map* load(const InstalledPath& path) const;
  /// The same for our runtime, but failure stops the process.
  const link_map& loadRuntime(Generation generation) const;
  /// Ends the process with an error, keeping what the program has printed so far.
  [[noreturn]] void stop(Message message) const;
};

extern Process process;

} // namespace heddle::loader
