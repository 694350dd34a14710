# Completion for ridl. The program knows its own commands, options and live names.
_ridl() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
}
complete -o default -F _ridl ridl
