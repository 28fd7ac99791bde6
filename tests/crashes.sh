#!/usr/bin/env bash
# A crash in a plug-in names the point, and loses no finished row. Signals stop a sweep resumably.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
ulimit -c 0 -s 4096

point=(dimension=1 algorithm=broadcast/faulty)
sweep=(run "${point[@]}" size=1..2000) # enough tasks for the runner to claim them in batches
run_with_fault '' 0 "${sweep[@]}" -o complete.csv

# check_crash FAULT SIGNAL JOBS
check_crash() {
    expect $((128 + $(kill -l "$2"))) "crashed with SIG$2" run_with_fault "$1" 700 "${sweep[@]}" --jobs "$3" -o partial.csv
    grep -q 'at the point: .*algorithm=broadcast/faulty' stderr.txt
    grep -qw 'size=700' stderr.txt
    head -n 700 complete.csv | cmp - partial.csv
}
for jobs in 1 2 8; do
    check_crash read-only SEGV "$jobs"
    check_crash overflow SEGV "$jobs"
    check_crash abort ABRT "$jobs"
    for signal in FPE BUS ILL; do
        check_crash "raise $(kill -l "$signal")" "$signal" "$jobs"
    done
done
run_with_fault '' 0 "${sweep[@]}" -o partial.csv --resume
cmp complete.csv partial.csv

expect 134 'size=3' run_with_fault abort 3 "${sweep[@]}"
head -n 3 complete.csv | cmp - stdout.txt
expect 134 'broadcast/faulty' run_with_fault abort 3 best dimension=1 algorithm=broadcast size=2,3
grep -qw 'size=3' stderr.txt
expect 139 'algorithm=broadcast/faulty size=3' run_with_fault overflow 3 explain "${point[@]}" size=3 -o new.txt
[ ! -e new.txt ] || fail "a crash left an empty new.txt"

# check_named_point STAGE VALUE KEY ARGUMENT...: a crash names one value of KEY, not the command's list of them.
check_named_point() {
    FAULT_STAGE=$1 expect 139 'at the point: ' run_with_fault overflow "$2" "${@:4}"
    grep -qE " $3( |\$)" stderr.txt || fail "${*:4}: does not name $3: $(cat stderr.txt)"
}
for command in run best explain 'export goal'; do
    for value in 2 3; do # the first is in cube_sweep_new's probe
        # shellcheck disable=SC2086 # export takes an operand
        check_named_point check $value size=$value $command "${point[@]}" size=2,3
        # shellcheck disable=SC2086
        check_named_point build $value variant=$value $command topology=faulty variant=2,3 algorithm=send/routed
    done
done
check_named_point plan 3 size=3 export trace "${point[@]}" size=3
check_named_point check 700 size=700 "${sweep[@]}" -o partial.csv --resume
printf 'size,measured\n100B,3us\n200B,4us\n300B,5us\n' >measured.csv
check_named_point plan 200 size=200 fit measured.csv "${point[@]}" --jobs 2

# Ctrl-C stops a point of very many repeats.
expect 130 'stopped' run_with_fault "$(kill -l INT)" 1 run "${point[@]}" repeats=9999999

# After Ctrl-C, SIGTERM or SIGKILL, --resume completes the file.
for signal in INT TERM KILL; do
    number=$(kill -l "$signal")
    status=0
    run_with_fault "$number" 700 "${sweep[@]}" --jobs 1 -o partial.csv || status=$?
    assert_equal "$status" $((128 + number))
    assert_equal "$(head -n 700 partial.csv | cksum)" "$(head -n 700 complete.csv | cksum)"
    [ "$(wc -l <partial.csv)" -le 701 ] || fail "SIG$signal did not stop the sweep"
    run_with_fault '' 0 "${sweep[@]}" -o partial.csv --resume
    cmp complete.csv partial.csv
done
