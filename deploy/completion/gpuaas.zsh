#compdef gpuaas
# Completion for zsh. The program says what can come next, from its own option tables.

local program=${(Q)words[1]}
local -a answer offers
answer=("${(@f)$(${program/#\~\//$HOME/} complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
compset -P 1 '--[^=]#='

case $answer[1] in
files) _files ;;
folders) _files -/ ;;
programs) _command_names -e ;;
words)
    offers=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
    _describe gpuaas offers
    ;;
esac
