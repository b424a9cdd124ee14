// `heddle run mpirun ...`. Ranks on other hosts inherit nothing, so Open MPI is told to start each
// through `heddle run`, and to carry this run's settings there.
#pragma once

#include "base/process.h"

namespace heddle::cli {

/// Names a folder that all of a job's hosts share. The default is the current one.
constexpr const char* sharedFolderVariable = "HEDDLE_SHARED_DIR";

bool isLauncher(const std::filesystem::path& program);

/// Call it before any folder is made for the command's processes, which must then be shared.
void prepareForLauncher();

/// Call it once the environment is complete.
void instructLauncher(bool realGpu);

/// In a rank, takes up the settings that were carried there. Gives Heddle's command line, `words`,
/// with the program where mpirun would find it. Throws Error.
Command adoptLaunchersSettings(Command words);

} // namespace heddle::cli
