from shlex import join

from sidegraph_site.completion.cases import filled
from sidegraph_site.completion.levels import Level

_SCRIPT = """\
#compdef sidegraph
# zsh completion for sidegraph. `sidegraph completion zsh` writes it.
_sidegraph() {
    local level= word files= previous=$words[CURRENT-1]
    local -a offers flags valued
    if [[ $PREFIX == --*=* ]]; then
        previous=${PREFIX%%%%=*}
        compset -P 1 '*='
    fi
    for word in $words[2,CURRENT-1]; do
        case $level/$word in
            %(paths)s) level=$level/$word ;;
        esac
    done
    case $level in
%(levels)s
    esac
    if (( $valued[(Ie)$previous] )); then
        case "$level $previous" in
%(choices)s
            *) _files ;;
        esac
    elif [[ $PREFIX == -* || -z $offers$files ]]; then
        _describe flag flags
    else
        _describe argument offers || { [[ -n $files ]] && _files }
    fi
}
# Loaded from $fpath, this file is the function's first call. Sourced, it only registers the function.
if [[ $funcstack[1] == _sidegraph ]]; then
    _sidegraph "$@"
else
    compdef _sidegraph sidegraph
fi
"""


def script(levels: list[Level]) -> str:
    return filled(_SCRIPT, levels, _level, lambda choices: f"compadd -- {join(choices)}")


def _level(level: Level) -> str:
    arrays = {
        "offers": [f"{word}:{about}" if about else word for word, about in level.words.items()],
        "flags": [f"{flag.name}:{flag.about}" for flag in level.flags],
        "valued": [flag.name for flag in level.flags if flag.takes_value],
    }
    assignments = [f"{name}=({join(words)})" for name, words in arrays.items() if words]
    return "; ".join(assignments + ["files=1"] * level.takes_files)
