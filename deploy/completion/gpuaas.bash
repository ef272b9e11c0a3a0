# Completion for bash. The program says what can come next, from its own option tables.
# shellcheck shell=bash

_gpuaas() {
    local words=() word before='' kind=''
    # Bash has split --format=csv and 09:00 into three words each.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if [[ ${#words[@]} -gt 0 && ($word == [=:] || $before == [=:]) ]]; then
            words[-1]+=$word
        else
            words+=("$word")
        fi
        before=$word
    done

    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r word _; do
            if [[ $word == "$2"* ]]; then COMPREPLY+=("$word"); fi
        done
    } < <("${1/#\~\//$HOME/}" complete "${words[@]}" 2>/dev/null)

    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
        compopt -o filenames -o default
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        ;;
    esac
}

complete -F _gpuaas gpuaas
