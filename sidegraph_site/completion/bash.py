from shlex import quote

from sidegraph_site.completion.cases import filled
from sidegraph_site.completion.levels import Level

# With no reply, `-o default` offers files. It needs neither bash 4 nor the bash-completion package.
_SCRIPT = """\
# bash completion for sidegraph. `sidegraph completion bash` writes it.
_sidegraph() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}
    local level= word words= flags= valued= files=
    # bash splits --flag=value into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD-2]}
    fi
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case $level/$word in
            %(paths)s) level=$level/$word ;;
        esac
    done
    case $level in
%(levels)s
    esac
    if [[ " $valued " == *" $previous "* ]]; then
        case "$level $previous" in
%(choices)s
            *) words= files=1 ;;
        esac
    elif [[ $current == -* || -z $words$files ]]; then
        words=$flags
    fi
    COMPREPLY=($(compgen -W "$words" -- "$current"))
    [[ $files ]] || compopt +o default 2>/dev/null
    return 0
}
complete -o default -F _sidegraph sidegraph
"""


def script(levels: list[Level]) -> str:
    return filled(_SCRIPT, levels, _level, lambda choices: f"words={quote(' '.join(choices))} files=")


def _level(level: Level) -> str:
    variables = {
        "words": list(level.words),
        "flags": [flag.name for flag in level.flags],
        "valued": [flag.name for flag in level.flags if flag.takes_value],
        "files": ["1"] * level.takes_files,
    }
    assignments = (f"{name}={quote(' '.join(words))}" for name, words in variables.items() if words)
    return " ".join(assignments)
