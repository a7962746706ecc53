#!/usr/bin/env bash
# Plays a two-minute match in which four of the ten players have bad links, and shows it.
set -euo pipefail
cd "$(dirname "$0")/.."

out=build/demo
match=$out/match.syncdb
mkdir -p "$out"

links=()
for link in mobile broadband wifi broadband awful broadband perfect broadband \
    rtt=180,jitter=30,loss=5 broadband; do
    links+=(--link "$link")
done
build/bin/syncscope-moba match --seconds 120 "${links[@]}" --record "$match" --force
build/bin/syncscope report "$match"
echo
echo "The recording:  $PWD/$match"

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    exec build/bin/syncscope open "$match"
fi

rm -f "$out/inspector.png"
build/bin/syncscope open "$match" --screenshot "$out/inspector.png"
build/bin/syncscope report "$match" -o "$out/report.html" --force
echo "There is no display, so the inspector is a picture."
echo "The screenshot: $PWD/$out/inspector.png"
echo "The report:     $PWD/$out/report.html"
