from collections.abc import Iterator

from sidegraph_site.completion.levels import Level

_SCRIPT = """\
# fish completion for sidegraph. `sidegraph completion fish` writes it.
function __sidegraph_at
    set -l level ''
    for word in (commandline -opc)[2..]
        contains -- "$level/$word" %(paths)s
        and set level "$level/$word"
    end
    test "$level" = "$argv[1]"
end
complete -c sidegraph -e
%(lines)s
"""


def script(levels: list[Level]) -> str:
    return _SCRIPT % {
        "paths": " ".join(level.path for level in levels if level.path),
        "lines": "\n".join(
            f"complete -c sidegraph -n '__sidegraph_at {level.path}' {options}"
            for level in levels
            for options in _options(level)
        ),
    }


def _options(level: Level) -> Iterator[str]:
    if not level.takes_files:
        yield "-f"
    for word, about in level.words.items():
        yield f"-a {word} -d {_quote(about)}"
    for flag in level.flags:
        value = f" -x -a {_quote(' '.join(flag.choices))}" if flag.choices else " -r -F" * flag.takes_value
        yield f"-l {flag.name.removeprefix('--')}{value} -d {_quote(flag.about)}"


def _quote(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
