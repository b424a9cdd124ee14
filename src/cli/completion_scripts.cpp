// Each shell's side of the exchange that completion.h describes.
#include "base/error.h"
#include "cli/completion.h"

namespace heddle::cli {
namespace {

constexpr const char* bash = R"script(# Completion of heddle for bash.
_heddle() {
  local words=() answer=() index word joins=
  # Readline cuts --flag=value into three words.
  for ((index = 1; index <= COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ $word == [=:] && index -gt 1 || $joins ]]; then
      words[-1]+=$word
    else
      words+=("$word")
    fi
    joins=
    [[ $word == [=:] && index -gt 1 ]] && joins=yes
  done
  mapfile -t answer < <("${1/#\~\//$HOME/}" complete "${words[@]}" 2>/dev/null)

  COMPREPLY=()
  case ${answer[0]-} in
    words)
      for word in "${answer[@]:1}"; do
        word=${word%%$'\t'*}
        [[ $COMP_WORDBREAKS == *=* ]] && word=${word#*=}
        COMPREPLY+=("$word")
      done
      ;;
    files) compopt -o default ;;
    'command 1')
      compopt -o filenames
      mapfile -t COMPREPLY < <(compgen -f -- "$2"; [[ $2 && $2 != */* ]] && compgen -c -- "$2")
      ;;
    command*)
      word=${words[-${answer[0]#command }]}
      for ((index = 2; index < COMP_CWORD; index++)); do
        [[ ${COMP_WORDS[index]} == "$word" ]] && break
      done
      if ((index < COMP_CWORD)) && declare -F _command_offset >/dev/null; then
        _command_offset "$index"
      fi
      ((${#COMPREPLY[@]})) || compopt -o default
      ;;
  esac
}
complete -F _heddle heddle
)script";

constexpr const char* zsh = R"script(#compdef heddle
_heddle() {
  local -a answer
  local program=${(Q)words[1]}
  answer=("${(@f)$(${program/#\~\//$HOME/} complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  case $answer[1] in
    words)
      shift answer
      answer=("${(@)answer/$'\t'/:}")
      answer=("${(@)answer%:}")
      _describe heddle answer
      ;;
    files)
      compset -P 1 '--*='
      _files
      ;;
    'command 1') _alternative 'files:file:_files' 'commands:command:_command_names -e' ;;
    command*)
      compset -n $((CURRENT + 1 - ${answer[1]#command }))
      _normal
      ;;
  esac
}

# It is either loaded from $fpath, as the function's body, or sourced.
if [[ $funcstack[1] == _heddle ]]; then
  _heddle "$@"
else
  compdef _heddle heddle
fi
)script";

constexpr const char* fish = R"script(# Completion of heddle for fish.
function __heddle_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l answer ($program complete $words "$typed" 2>/dev/null)
    switch "$answer[1]"
        case words
            string join -- \n $answer[2..]
        case files
            # An unknown command has files for arguments.
            complete -C "__heddle_files $typed"
        case 'command 1'
            complete -C "__heddle_files $typed"
            test -n "$typed"; and complete -C "$typed"
        case 'command *'
            set -l start (math (count $words) + 2 - (string split ' ' $answer[1])[2])
            complete -C (string join -- ' ' (string escape -- $words[$start..]) "$typed")
    end
end
complete -c heddle -f -a '(__heddle_complete)'
)script";

} // namespace

std::string completionScript(std::string_view shell) {
  if (shell == "bash") return bash;
  if (shell == "zsh") return zsh;
  if (shell == "fish") return fish;
  fail(ErrorKind::InvalidInput, "there is no completion for '{}'; choose bash, zsh or fish", shell);
}

} // namespace heddle::cli
