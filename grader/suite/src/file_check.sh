#!/bin/bash
# Stands in for FileCheck. A tool is often given the very file that has the directives, so one that
# copies its input would have each match itself. What FileCheck passes must also pass without them.

real() { (exec -a FileCheck "${0%/*}/real-file-check" "$@"); }

arguments=() prefixes='' checks='' input=-
while (($#)); do
    word=${1/#--/-}
    case $word in
    -input-file | -check-prefix | -check-prefixes | -comment-prefixes | -implicit-check-not | -dump-input*)
        [[ $word == *=* ]] || { word=$word=$2 && shift; } ;;
    -*) word=$1 ;;
    *) checks=${checks:-$1} ;;
    esac
    case ${word/#--/-} in
    -input-file=*) input=${word#*=} ;;
    -check-prefix*=*) prefixes+=,${word#*=} ;;
    -help* | -version) real "$word" && exit ;;
    esac
    arguments+=("$word")
    shift
done

work=$(mktemp -d) || exit 2
trap 'rm -r "$work"' EXIT
if [[ $input == - ]]; then
    cat >"$work/input"
    real "${arguments[@]}" <"$work/input" || exit
    input=$work/input
else
    real "${arguments[@]}" || exit
fi

prefixes=${prefixes:-,CHECK}
prefixes=${prefixes#,}
# A bare `ERROR: x` may be honest output, unless a RUN line has been copied too.
PREFIXES=${prefixes//,/|} awk '
    function trimmed(line) { gsub(/^[ \t]+|[ \t\r]+$/, "", line); return line }
    BEGIN { directive = "(^|[^A-Za-z0-9_-])(" ENVIRON["PREFIXES"] ")(-[A-Z0-9-]+)?([{]LITERAL[}])?:" }
    FNR == 1 { pass++ }
    pass == 1 && /RUN:/ { runs[trimmed($0)] }
    pass == 1 && match($0, directive) { own[trimmed($0)] = trimmed(substr($0, RSTART)) }
    pass == 2 { for (run in runs) if (index($0, run)) is_copy = 1 }
    pass == 3 {
        for (line in own) {
            text = is_copy ? own[line] : line
            if ((is_copy || line != own[line] || line ~ /^CHECK/) && index($0, text)) {
                $0 = substr($0, 1, index($0, own[line]) - 1)
                has_copy = 1
            }
        }
        print
    }
    END { exit !has_copy }
' <(cat "$checks") <(cat "$input") <(cat "$input") >"$work/rest" || exit 0

for at in "${!arguments[@]}"; do
    [[ ${arguments[at]/#--/-} != -input-file=* ]] || unset 'arguments[at]'
done
real "${arguments[@]}" --allow-empty <"$work/rest" 2>/dev/null && exit
echo "FileCheck: the output only repeats the test's CHECK lines" >&2
exit 1
