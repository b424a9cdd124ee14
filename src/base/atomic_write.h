// Writes a file so that no reader, crash or full disk ever finds a part of it under its name.
#pragma once

#include <filesystem>
#include <string_view>
#include <sys/types.h>

namespace heddle {

/// A file that is being written has a name that starts so, if it has one at all.
constexpr std::string_view partialFilePrefix = ".heddle-part-";

/// Each gives false if it fails, and errno then says why.
bool writeAll(int descriptor, std::string_view contents);

/// Puts a new file in the place of whatever `path` names. The umask narrows `mode`.
bool writeAtomically(const std::filesystem::path& path, std::string_view contents, mode_t mode);

/// The same for a file of the user's that exists. It keeps its permissions and, where that is
/// allowed, its owner, and the new contents are on the disk before the old go.
bool rewriteAtomically(const std::filesystem::path& path, std::string_view contents);

} // namespace heddle
