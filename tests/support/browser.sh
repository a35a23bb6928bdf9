#!/bin/sh
# Stands in for the browser, through a link in a test's own folder. See launcher.rs.
here=$(dirname "$0")
printf '%s\n' "$@" >"$here/flags"
echo $$ >"$here/pid"
# shellcheck source=/dev/null
. "$here/settings"
# Every process of the browser inherits this pipe, so it closes when the last one has gone.
exec "$BROWSER" "$@" ${EXTRA:+"$EXTRA"} >"$here/alive"
