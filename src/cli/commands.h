// The subcommands. Each gives the exit status, or throws Error.
#pragma once

#include "cli/arguments.h"

namespace heddle::cli {

/// Does not return if the command takes over this process, or dies of a signal.
int execute(const RunOptions& options);
int execute(const CheckOptions& options);
int execute(const ClaimOptions& options);
int execute(const ProfileOptions& options);
int execute(const DevicesOptions& options);
int execute(const OccupancyOptions& options);
int execute(const CalibrateOptions& options);
int execute(const DoctorOptions& options);
int execute(const CacheOptions& options);

} // namespace heddle::cli
