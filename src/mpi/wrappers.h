// The calls that the layer takes an interest in.
#pragma once

#include "mpi/call.h"

#include <span>

namespace heddle::mpi {

struct Wrapper {
  /// What is left to do once `function` has run.
  enum class Form : uint8_t {
    /// Makes the call, which may have a status next. Its twins with I before the name or _init
    /// after it, if MPI has them, take the same arguments and then a request.
    Blocking,
    Collective, ///< The same, but its persistent twin has an info before the request.
    Immediate,  ///< Only starts. The request is next.
    Persistent,
    PersistentCollective,
    Unseen, ///< Goes on after the call, until some time that is not followed.
    Frees,  ///< Only makes the call. Its callbacks may free more, and must be seen too.
    Whole,  ///< Nothing: `function` makes the call and gives its result.
  };

  std::string_view name; ///< Without MPI_.
  int (*function)(Call&);
  Form form;
};

/// Of a function that describes a call from its arguments, or makes it.
template <auto function>
constexpr Wrapper wrap(std::string_view name, Wrapper::Form form = Wrapper::Form::Blocking) {
  if constexpr (std::is_void_v<decltype(std::declval<Call&>().unpack(function))>)
    return {name, [](Call& call) { return call.unpack(function), success; }, form};
  else
    return {name, [](Call& call) { return call.unpack(function); }, Wrapper::Form::Whole};
}

std::span<const Wrapper> messageWrappers();
std::span<const Wrapper> collectiveWrappers();
std::span<const Wrapper> memoryWrappers();
std::span<const Wrapper> requestWrappers();

/// Keeps a call's traffic until the program completes the request, or frees a persistent one.
void keepRequest(Request request, Traffic traffic, bool isPersistent);

} // namespace heddle::mpi
