# Usage: sh build.sh warm|run FOLDER STAMP [CMAKE_OPTION...]
# Brings FOLDER/build up to date with the current folder. STAMP changes when cached settings might.
set -e
mode=$1 build=$2/build warm=$2/warm stamp=$3
shift 3

# Where the sandbox can't discard what a run wrote, the next one starts from the probe's copy.
if [ -e "$build/.used" ]; then
  rm -rf "$build"
  if [ -d "$warm" ]; then cp -Rp "$warm" "$build"; fi
fi
mkdir -p "$build/.cmake/api/v1/query"
touch "$build/.used" "$build/.cmake/api/v1/query/codemodel-v2"

# An option or a check keeps its first value until the cache goes.
if [ "$(cat "$build/.stamp" 2>/dev/null)" != "$stamp" ]; then rm -f "$build/CMakeCache.txt"; fi
# There is no network to fetch GoogleTest from, but Debian ships its sources.
if [ -d /usr/src/googletest ]; then set -- "$@" -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest; fi

# Many projects enable testing in their test folder alone, and ctest would find nothing from the top.
[ -e "$build/enable-testing.cmake" ] || echo 'enable_testing()' >"$build/enable-testing.cmake"
set -- "$@" -DCMAKE_PROJECT_INCLUDE="$build/enable-testing.cmake"

log=$build/.log
if ! { cmake -S . -B "$build" -Wno-dev "$@" && cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)"; } >"$log" 2>&1; then
  grep -E -A3 -m5 'error:|CMake Error|undefined reference' "$log" >&2 || tail -n 20 "$log" >&2
  exit 1
fi
echo "$stamp" >"$build/.stamp"

if [ "$mode" = warm ]; then
  rm -rf "$warm" "$warm.new"
  cp -Rp "$build" "$warm.new"
  rm "$warm.new/.used"
  mv "$warm.new" "$warm"
  rm "$build/.used"
fi
