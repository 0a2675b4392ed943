from urllib.parse import urlencode

from django.urls import reverse


def of_folder(slug: str, folder: str, *, by_files: bool = False) -> str:
    query = {"folder": folder, "size": "files" if by_files else ""}
    text = urlencode({name: value for name, value in query.items() if value})
    return reverse("treemap", args=[slug]) + (f"?{text}" if text else "")


def of_code(slug: str, path: str, symbol: str = "") -> str:
    """A folder's redirects to its treemap."""
    if path == ".":
        return of_folder(slug, "")
    return reverse("code", args=[slug, path]) + (f"?{urlencode({'symbol': symbol})}#symbol" if symbol else "")


def trail(slug: str, folder: str) -> list[tuple[str, str]]:
    """The name and the address of each folder down to this one."""
    names = folder.split("/") if folder else []
    return [(name, of_folder(slug, "/".join(names[:depth]))) for depth, name in enumerate(names, 1)]
