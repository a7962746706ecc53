#!/usr/bin/env bash
# Lints and tests the JavaScript package and the Colyseus sample. It needs build/bin/syncscope,
# which `./dev test-bindings` builds. With --format, it formats the code instead.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/packages.sh
source scripts/packages.sh

binding=recorder/bindings/js
projects=("$binding" samples/colyseus)
tools=$binding/node_modules/.bin

if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    # Debian 12's is too old.
    need_conda "$PWD/build/node" nodejs=22
    PATH=$PWD/build/node/bin:$PATH
fi

for project in "${projects[@]}"; do
    [[ $project/node_modules/.package-lock.json -nt $project/package-lock.json ]] ||
        (cd "$project" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
done

prettier() {
    git ls-files --cached --others --exclude-standard -- "${projects[@]}" | grep -E '\.(js|ts|json)$' |
        xargs "$tools/prettier" --config "$binding/.prettierrc.json" --log-level warn "$@"
}

if [[ ${1:-} == --format ]]; then
    prettier --write
    exit
fi

need_packages chromium tcpdump
prettier --check
for project in "${projects[@]}"; do
    "$tools/tsc" --project "$project"
done
"$tools/eslint" --config "$binding/eslint.config.js" --max-warnings 0 "${projects[@]}"
for project in "${projects[@]}"; do
    (cd "$project" && npm test --silent)
done
echo "JavaScript passed."
