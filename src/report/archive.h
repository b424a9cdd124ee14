// Values as bytes, in the host's byte order, for the files that last for one run.
#pragma once

#include "base/dim3.h"
#include "base/error.h"
#include "report/code_address.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::report {

[[noreturn]] inline void failAsDamaged() { fail(ErrorKind::InvalidInput, "it is damaged"); }

/// Writes or reads, so that one list of fields serves for both. A structure gives that list in a
/// function `fields(Archive&, Structure&)`. Reading throws Error{InvalidInput}.
class Archive {
public:
  explicit Archive(std::string& output) : output_(&output) {}
  explicit Archive(std::string_view input) : input_(input) {}

  template <class... Values> void operator()(Values&... values) { (pass(values), ...); }

  /// What has not been read yet.
  std::string_view rest() const { return input_; }

private:
  void pass(CodeAddress& address) { (*this)(address.module, address.stamp, address.offset); }
  void pass(Dim3& position) { (*this)(position.x, position.y, position.z); }

  void pass(bool& flag) {
    auto byte = static_cast<uint8_t>(flag);
    pass(byte);
    if (byte > 1) failAsDamaged();
    flag = byte != 0;
  }

  template <class T> void pass(T& value) {
    if constexpr (std::is_scalar_v<T>)
      passBytes(reinterpret_cast<char*>(&value), sizeof value);
    else
      fields(*this, value);
  }
  template <class T, size_t N>
    requires std::is_scalar_v<T>
  void pass(std::array<T, N>& values) {
    passBytes(reinterpret_cast<char*>(values.data()), sizeof values);
  }
  void pass(std::string& text) {
    text.resize(passSize(text.size()));
    passBytes(text.data(), text.size());
  }
  template <class T> void pass(std::vector<T>& values) {
    const size_t size = passSize(values.size());
    // It grows as it is read, so that a damaged size takes no memory.
    if (!output_) values.clear();
    for (size_t index = 0; index < size; ++index)
      pass(output_ ? values[index] : values.emplace_back());
  }
  template <class T> void pass(std::optional<T>& value) {
    if (passSize(value.has_value()) != 0) pass(value ? *value : value.emplace());
  }
  template <class Key, class T> void pass(std::map<Key, T>& values) {
    std::vector<Key> keys;
    keys.reserve(values.size());
    for (const auto& [key, value] : values) keys.push_back(key);
    pass(keys);
    for (const Key& key : keys) pass(values[key]);
  }

  size_t passSize(size_t size) {
    auto stored = static_cast<uint32_t>(size);
    pass(stored);
    if (!output_ && stored > input_.size()) failAsDamaged();
    return stored;
  }
  void passBytes(char* bytes, size_t size) {
    if (output_) {
      output_->append(bytes, size);
    } else {
      if (input_.size() < size) failAsDamaged();
      input_.remove_prefix(input_.copy(bytes, size));
    }
  }

  std::string* output_ = nullptr;
  std::string_view input_;
};

} // namespace heddle::report
