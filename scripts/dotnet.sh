#!/usr/bin/env bash
# Runs `dotnet` with the given arguments, offline. The .NET 8 SDK is the one on the PATH, or else
# conda-forge's, which is put in build/dotnet/.
set -euo pipefail

folder=$(cd "$(dirname "$0")/.." && pwd)/build/dotnet
mkdir -p "$folder/no-packages"

export DOTNET_CLI_HOME=$folder/home DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
# No project here needs a package, and no build server is to outlive the command.
export RestoreSources=${RestoreSources:-$folder/no-packages} NuGetAudit=false
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false

if [[ $(dotnet --version 2>/dev/null) != 8.* ]]; then
    if [[ ! -e $folder/conda/complete ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "dev: this command needs the .NET 8 SDK or micromamba on the PATH" >&2
            exit 1
        fi
        micromamba create --yes --quiet --prefix "$folder/conda" --override-channels \
            --channel conda-forge dotnet-sdk=8 >&2
        touch "$folder/conda/complete"
    fi
    export DOTNET_ROOT=$folder/conda/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
fi
exec dotnet "$@"
