#!/usr/bin/env bash
# Lints, builds, packs and tests the C# binding and its sample. It needs build/bin/syncscope and the
# C library, which `./dev test-bindings` builds. With PATTERN, it runs only the tests whose name
# contains that; with --bench, the benchmark; with --format, it formats the code.
set -euo pipefail
cd "$(dirname "$0")/.."

solution=tests/bindings/csharp/Syncscope.sln
dotnet=scripts/dotnet.sh

if [[ ${1:-} == --format ]]; then
    exec "$dotnet" format "$solution"
fi
"$dotnet" build "$solution" --configuration Release --verbosity quiet
"$dotnet" pack recorder/bindings/csharp --no-build --verbosity quiet
(($# > 0)) || "$dotnet" format "$solution" --no-restore --verify-no-changes
"$dotnet" build/csharp/bin/Syncscope.Tests/release/Syncscope.Tests.dll "$@"
