# Turns docs/tutorial.md into a script. The words after a block's language say what it is:
#   file=PATH  the text of a file
#   fetch      only for the way "fetch"; as CMake, it takes the place of find_package
#   root       left out, since it would install the package
# Any other sh block is run, and a text block has lines that the last one must have printed.

BEGIN {
    print "set -euo pipefail"
    print "log=$PWD/log"
    print "trap 'status=$?; kill $(jobs -p) 2>/dev/null || true; wait"
    print "      ((status == 0)) || cat \"$log\" >&3' EXIT"
    print "exec 3>&2"
}

/^```./ {
    language = substr($1, 4)
    role = $2
    body = ""
    is_open = 1
    next
}

/^```$/ {
    is_open = 0
    if (role ~ /^file=/)
        add_file(substr(role, 6), body)
    else if (role == "fetch" && language == "cmake")
        fetching = body
    else if (language == "text")
        add_expectation(body)
    else if (language == "sh" && (role == "" || role == way))
        add_commands(body, role)
}

is_open {
    body = body $0 "\n"
}

function add_file(path, text) {
    script = script "mkdir -p $(dirname " path ")\ncat >" path " <<'END'\n" text "END\n"
}

function add_expectation(lines) {
    expectations++
    script = script "while IFS= read -r line; do grep -qF -- \"$line\" \"$log\" ||\n"
    script = script "{ echo \"it did not print: $line\" >&3; exit 1; }; done <<'END'\n" lines "END\n"
}

# What a way adds holds from the first build on.
function add_commands(lines, role) {
    if (role == "")
        script = script "exec >\"$log\" 2>&1\n" lines
    else
        sub(/cmake -B /, lines "&", script)
}

END {
    sub(/<[^>]*>/, url, fetching)
    if (!expectations || (way == "fetch" && !sub(/find_package\(ridl REQUIRED\)\n/, fetching, script)))
        exit 1
    printf "%s", script
}
