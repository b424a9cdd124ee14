// Where the tools keep what programs compile as they run.
#pragma once

#include <filesystem>
#include <optional>

namespace heddle::clients {

/// Makes it if need be. Empty if it cannot be written, or is not this user's alone.
std::optional<std::filesystem::path> clientsFolder();

/// Clients take no locks on their files, so from now on nothing in that folder is removed until
/// this process ends.
void holdClientsFolder();

} // namespace heddle::clients
