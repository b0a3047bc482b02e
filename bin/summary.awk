# Sums up Surefire's XML reports for bin/test: what ran, what was skipped, and what to install.

function attribute(name) {
  match($0, " " name "=\"[^\"]*\"")
  return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4)
}

# A test has passed unless an element inside it says otherwise.
function recount(outcome) {
  count[group, "passed"]--
  count[group, outcome]++
}

BEGIN {
  groups[1] = "Unit tests"
  groups[2] = "Database tests"
  groups[3] = "Tests in a real NiFi"
}

/^  <testcase / {
  group = FILENAME !~ /nifi-mwjoin-testbed\/target/ ? 1 : FILENAME ~ /SystemTest\.xml$/ ? 3 : 2
  seen[group] = 1
  count[group, "passed"]++
}

/^    <(failure|error)[ >\/]/ { recount("failed") }

/^    <skipped[ >\/]/ {
  recount("skipped")
  reason = attribute("message")
  if (!(reason in skipped)) reasons[++distinct] = reason
  skipped[reason]++
}

match($0, /Tests that take any database[^.]*\./) { fallback = substr($0, RSTART, RLENGTH) }

END {
  for (group = 1; group <= 3; group++) {
    if (group in seen) {
      printf "%-21s %4d passed, %d failed, %d skipped\n", groups[group] ":", count[group, "passed"],
        count[group, "failed"], count[group, "skipped"]
    }
  }
  if (fallback) print fallback
  if (distinct) print "To run the skipped tests too, install:"
  for (each = 1; each <= distinct; each++) {
    reason = reasons[each]
    tests = skipped[reason]
    sub(/^needs /, "", reason)
    sub(/: /, " (" tests (tests == 1 ? " test" : " tests") "): ", reason)
    print "  " reason
  }
}
