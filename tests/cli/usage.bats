#!/usr/bin/env bats
# shellcheck disable=SC2016 # the messages hold backquotes
load helpers

# From the program itself, so that a new command is tested too.
mapfile -t COMMANDS < <(tracepeak --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
[[ " ${COMMANDS[*]} " == *" summary "* ]] || exit 1

@test "a slip gets the nearest right word" {
    peak t.json 1
    refuses 'did you mean `tracepeak summary`' sumary t.json
    refuses 'did you mean `tracepeak explain`' explian t.json --by op
    refuses "did you mean --format" summary t.json --fromat csv
    refuses "did you mean --reserved" t.json --res
    refuses '`summary` has no option --blocks, which is for explain;' summary t.json --blocks
    refuses "see \`tracepeak plot --help\`" t.json -Z
    refuses "text|markdown|csv|json" summary t.json --format xml
    refuses "needs a value" t.json -j
    refuses "with its unit" summary t.json --from 5
    refuses "give one of: devices spread" summary t.json --table owners
    refuses "name a trace" summary
}

@test "help fits two screens and ends in examples that work" {
    ln -s "$SAMPLES" traces
    for command in "${COMMANDS[@]}"; do
        tp 0 "$command" --help
        [ "${#lines[@]}" -le 50 ]
        [ "$(wc -L <<<"$output")" -le 100 ]
        [[ ${lines[-1]} == "  tracepeak $command "* ]]
        examples=$(sed '1,/^Examples:/d' <<<"$output")
        [ -n "$examples" ]
        # Those of `record` need a script of the user's.
        [ "$command" = record ] || in_shell 0 "set -e; $examples"
    done
    tp 0 --help
    shows Commands:
    tp 2
    says Usage:
}

@test "--version names the libraries and the scanner" {
    TRACEPEAK_SCANNER=portable tp 0 --version
    shows "scanner: portable"
    [[ $output =~ yajl\ [0-9].*plplot\ [0-9] ]]
    for command in "${COMMANDS[@]}"; do
        tp 0 "$command" --version
        shows "scanner: "
    done
}

@test "the man page and the completions have every option" {
    # shellcheck source=build-aux/completion/tracepeak
    source "$ROOT/build-aux/completion/tracepeak"
    complete_line() {
        COMP_WORDS=(tracepeak "$@") COMP_CWORD=$#
        _tracepeak tracepeak || true
        echo "${COMPREPLY[*]}"
    }
    for command in "${COMMANDS[@]}"; do
        offered=" $(complete_line "$command" --) "
        tp 0 "$command" --help
        options=$(sed '/^Examples/,$d' <<<"$output" | grep -oE '^  (-., |    )--[a-z-]+' | grep -o -- '--.*')
        if [ "$command" = record ]; then
            [[ $options == *--exit* ]]
        else
            [[ $options == *--traces-dir* ]]
        fi
        for option in $options; do
            grep -qE -- "^.fB.*${option//-/\\\\-}( |.fR)" "$TRACEPEAK_BUILD/tracepeak.1"
            [[ $offered == *" $option "* ]]
        done
    done
    [ "$(complete_line ex)" = "explain export" ]
    [ "$(complete_line explain --by o)" = "op outer-op" ]
    [ "$(complete_line steps --table = s)" = "steps survivors" ]
}

@test "the commands in the manual give the output that it shows" {
    limited python3 -B "$ROOT/build-aux/run_docs.py" "$TRACEPEAK_BUILD/tracepeak"
}

@test "on macOS, bootstrap asks Homebrew for what is missing, by its own names" {
    mkdir bin
    printf '#!/bin/sh\necho Darwin\n' >bin/uname
    # shellcheck disable=SC2016 # the words are for the script
    printf '#!/bin/sh\nif [ "$1" = list ]; then [ "$3" = cairo ]; else echo "$@" >asked; fi\n' |
        sed "s|>asked|>'$PWD/asked'|" >bin/brew
    chmod +x bin/*
    CONDA_PREFIX='' PATH=$PWD/bin:$PATH "$ROOT/bootstrap" install gcc libisal-dev libcairo2-dev libplplot-dev plplot-driver-cairo
    [ "$(cat asked)" = "install isa-l plplot" ]
}
