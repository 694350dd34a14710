# Counts the test cases in CTest's log, where each Criterion suite has left a TAP report.
# With no_skips, a skip is a failure, unless its reason is the corpus and have_corpus is unset.

/^[0-9]+\/[0-9]+ Test: / {
    suite = $3
    failed_before = failed
}

/^ok - .* # SKIP / {
    reason = $0
    sub(/^ok - [^#]* # SKIP /, "", reason)
    print "skipped: " suite ": " $3 ": " reason
    skipped++
    if (no_skips && (have_corpus || tolower(reason) !~ /corpus/))
        forbidden++
    next
}

/^ok - / {
    passed++
}

/^not ok - / {
    print "failed: " suite ": " $4
    failed++
}

# A suite can fail with no failed case: it timed out, or leaked at its exit.
/^Test (Failed\.|Fail Reason:)$/ && failed == failed_before {
    print "failed: " suite
    failed++
}

# CTest logs this one as passed.
/^Unable to find executable: / {
    print "failed: " $0
    failed++
}

END {
    if (forbidden)
        print "--no-skips does not allow " forbidden " of these skips"
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
    exit failed || forbidden
}
