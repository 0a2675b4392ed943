"""At the person's prompt: the records on the files and symbols that it names exactly."""

from __future__ import annotations

import os
import re

from memory.store import usage
from sidegraph_site.clients.hooks import conversation as conversations
from sidegraph_site.clients.hooks import message
from sidegraph_site.clients.hooks.dialects import Reply, text_in
from sidegraph_site.clients.hooks.message import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Event
    from sidegraph_site.clients.hooks.project import Project

CAP = 3000
MOST_NAMES = 40
_MOST_CHARACTERS = 50_000
_LONGEST_NAME = 300
# Quoted text, and a word with a bracket or `@` inside it.
_ODD_PATHS = (r'`([^`\n]++)`|"([^"\n]++)"', r"""(?<![^\s`"'])(?=[^\s`"']+[(@])[^\s`"']++""")


def on_prompt(project: Project, event: Event) -> Reply:
    # Gemini CLI puts what the hooks have said in front of the person's own words.
    typed = text_in(event.payload, "prompt").rpartition("</hook_context>")[2]
    names = _names_in(typed[:_MOST_CHARACTERS], project.root, event.folders[0])
    if not names:
        return Reply()
    from sidegraph_site.clients.hooks import api

    if not (answer := api.call(project, "prompt", {"names": names})):
        return Reply()
    with conversations.held(project, event) as conversation:
        news = message.news(conversation, answer["wanted"], answer["nearby"])
        said = Message(message.opening("the code that the prompt names"), *news, CAP)
        said.tell(conversation)
    if said.ids:
        usage.note(project.root, project.store, "prompt", session=event.session, records=said.ids)
    return Reply(said.text)


def _names_in(prompt: str, root: str, folder: str) -> list[str]:
    """The words that are written as code is. `retry` alone is English, though a function has that name."""
    files, prompt = _odd_paths_in(prompt, (folder, root))
    names = dict.fromkeys(files[:MOST_NAMES])
    for found in re.finditer(r"(`?)([\w./\\:#$~\[\]+-]++)(`|\()?", prompt):
        if len(names) == MOST_NAMES:
            break
        word = re.sub(r"^[\[:#+-]+|[\].:#+-]+$", "", found[2][: _LONGEST_NAME + 1])
        if len(word) > _LONGEST_NAME or "://" in word or not re.search(r"[^\W\d_]{2}", word):
            continue
        is_quoted = found[3] == "(" or (found[1] and found[3])
        if is_quoted or re.search(r"[/\\_]|::|[.#]\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}", word):
            # A path means what it means from the agent's folder, if that exists.
            here = os.path.join(folder, word)
            names[here if folder != root and os.path.isfile(here.partition("::")[0]) else word] = None
        elif word[0].isupper() and os.path.isfile(f"{root}/{word}"):
            names[word] = None
    return list(names)


def _odd_paths_in(prompt: str, folders: tuple[str, ...]) -> tuple[list[str], str]:
    """The files whose paths would split into words that mean other things, and the prompt without them."""
    files = []

    def take(found: re.Match[str]) -> str:
        text = found[found.lastindex or 0]
        paths = (text, text.lstrip("@(*").rstrip(".,;:!?)*"))
        for file in (os.path.join(folder, path) for path in paths for folder in folders):
            if os.path.isfile(file):
                files.append(file)
                return " "
        return found[0]

    for pattern in _ODD_PATHS:
        prompt = re.sub(pattern, take, prompt)
    return files, prompt
