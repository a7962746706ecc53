#!/usr/bin/env bash
# Runs `dotnet` with the given arguments, offline. The .NET 8 SDK is the one on the PATH, or else
# conda-forge's, which is put in build/dotnet/.
set -euo pipefail

# shellcheck source=scripts/packages.sh
source "$(dirname "$0")/packages.sh"

folder=$(cd "$(dirname "$0")/.." && pwd)/build/dotnet
mkdir -p "$folder/no-packages"

export DOTNET_CLI_HOME=$folder/home DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
# No project here needs a package, and no build server is to outlive the command.
export RestoreSources=${RestoreSources:-$folder/no-packages} NuGetAudit=false
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false

if [[ $(dotnet --version 2>/dev/null) != 8.* ]]; then
    need_conda "$folder/conda" dotnet-sdk=8
    export DOTNET_ROOT=$folder/conda/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
fi
exec dotnet "$@"
