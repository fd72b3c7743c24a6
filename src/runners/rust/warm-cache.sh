# Builds the tests of the package named in $1, with the option in $2 if any. Its own code may be broken, which
# the runs will show; a missing or unbuildable dependency, or a missing linker, means that nothing can run.
output=$(cargo test --offline --quiet --no-run --tests ${2:+"$2"} 2>&1) && exit
case $output in
*"linker "*" not found"*) ;;
*"could not compile \`$1\`"*) exit 0 ;;
esac
printf '%s\n' "$output"
exit 1
