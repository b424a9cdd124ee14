// Finds the wrapper for a function of Open MPI's, and takes a call through it.
#include "base/error.h"
#include "base/log.h"
#include "base/log_once.h"
#include "mpi/binding.h"
#include "mpi/wrappers.h"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>

namespace heddle::mpi {
namespace {

using Form = Wrapper::Form;

struct Hook {
  std::string name; ///< As the program knows it.
  void* original = nullptr;
  Wrapper wrapper;
};

constexpr size_t mostHooks = 192;
std::array<const Hook*, mostHooks> hooks; // Never destroyed.

/// What MPI and the layer call while they serve a call goes straight through.
thread_local bool isServing = false;

std::optional<Wrapper> findListed(std::string_view name) {
  for (const auto list :
       {messageWrappers(), collectiveWrappers(), memoryWrappers(), requestWrappers()})
    if (const auto found = std::ranges::find(list, name, &Wrapper::name); found != list.end())
      return *found;
  return std::nullopt;
}

/// `name` is without MPI_.
std::optional<Wrapper> findWrapper(std::string name) {
  if (const auto listed = findListed(name)) return listed;
  const bool isPersistent = name.ends_with("_init");
  if (!isPersistent && !name.starts_with('I')) return std::nullopt;
  name = isPersistent ? name.substr(0, name.rfind('_')) : name.substr(1);
  name[0] = static_cast<char>(std::toupper(name[0]));
  std::optional<Wrapper> twin = findListed(name);
  if (!twin || twin->form > Form::Collective) return std::nullopt;
  const Form kept = twin->form == Form::Blocking ? Form::Persistent : Form::PersistentCollective;
  twin->form = isPersistent ? kept : Form::Immediate;
  return twin;
}

int makeAndAwait(Call& call, Traffic& traffic) {
  Status own;
  if (traffic.needsStatus() && call.following() == 0)
    call.following() = reinterpret_cast<Word>(&own);
  traffic.start(true);
  const int result = call.make();
  const bool hasStatus = traffic.needsStatus() && result == success;
  traffic.finish(hasStatus ? reinterpret_cast<const Status*>(call.following()) : nullptr);
  return result;
}

int makeRequest(Call& call, Traffic traffic, Form form) {
  if (form == Form::Immediate) traffic.start(false);
  const int result = call.make();
  const Word request = call.following(form == Form::PersistentCollective ? 1 : 0);
  if (result == success)
    keepRequest(*reinterpret_cast<Request*>(request), std::move(traffic), form != Form::Immediate);
  else
    traffic.finish(nullptr);
  return result;
}

int takeThrough(Call& call, const Wrapper& wrapper) {
  const int result = wrapper.function(call);
  if (wrapper.form == Form::Whole) return result;
  Traffic traffic = call.prepare();
  if (traffic.isEmpty()) return call.make();
  const OnTimeline shown(call.name());
  if (wrapper.form <= Form::Collective) return makeAndAwait(call, traffic);
  if (wrapper.form != Form::Unseen) return makeRequest(call, std::move(traffic), wrapper.form);
  traffic.start(true);
  const int made = call.make();
  traffic.detach();
  return made;
}

int serve(const Hook& hook, const Arguments& arguments) {
  Call call(hook.name, hook.original, arguments);
  if (hook.wrapper.form == Form::Frees) hook.wrapper.function(call);
  if (isServing || hook.wrapper.form == Form::Frees) return call.make();
  // The handlers of MPI's C++ bindings throw, and that must pass.
  const auto leave = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(leave)> serving(&(isServing = true), leave);
  try {
    return takeThrough(call, hook.wrapper);
  } catch (const Error& error) {
    logOnce(logError, fmt::format("{} fails under `heddle check` and `heddle profile`: {}",
                                  hook.name, error.what()));
  }
  HEDDLE_PMPI(int, Comm_call_errhandler, world(), errorUnsupported);
  return errorUnsupported;
}

// Words that the caller did not pass are read from its stack, and passed on unused.
template <size_t Index, class... Words> int entry(Words... words) {
  return serve(*hooks[Index], {words...});
}

template <size_t> using WordAt = Word;

template <size_t... Position> auto makeEntries(std::index_sequence<Position...>) {
  return []<size_t... Index>(std::index_sequence<Index...>) {
    return std::array{&entry<Index, WordAt<Position>...>...};
  }(std::make_index_sequence<mostHooks>());
}

} // namespace

extern "C" [[gnu::visibility("default")]] Binder heddleBindMpiV1;

// MPI_Send and PMPI_Send are one function, and share a hook. Fortran's bindings call the second.
void* heddleBindMpiV1(const char* symbol, void* original, const char* library) {
  static const auto entries = makeEntries(std::make_index_sequence<mostArguments>());
  static std::mutex mutex;
  useLibrary(library);
  const std::string name = symbol[0] == 'P' ? symbol + 1 : symbol;
  const std::optional<Wrapper> wrapper = findWrapper(name.substr(name.find('_') + 1));
  if (!wrapper) return original;
  const std::lock_guard lock(mutex);
  const auto place = std::ranges::find_if(
      hooks, [&](const Hook* hook) { return hook == nullptr || hook->name == name; });
  if (place == hooks.end()) return original;
  if (*place == nullptr) *place = new Hook{name, original, *wrapper};
  return reinterpret_cast<void*>(entries[place - hooks.begin()]);
}

} // namespace heddle::mpi
