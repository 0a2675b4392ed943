"""Small documents, and a way to import them."""


def adr(title, status="Accepted", choice="", *, date="2021-03-04", more=""):
    dated = f"Date: {date}\n\n" if date else ""
    return (
        f"# {title}\n\n{dated}## Status\n\n{status}\n\n## Context\n\nOrders pile up.\n\n"
        f"## Decision\n\n{choice or 'We queue them.'}\n\n## Consequences\n\nOne more service.\n{more}"
    )


def bring(checkout, files=None, *flags):
    """Write documents into docs/adr and import it. The rows, by file name."""
    checkout.write({f"docs/adr/{name}": text for name, text in (files or {}).items()})
    rows = checkout.json("import", "--docs", "docs/adr", *flags)["rows"]
    return {row["source"].removeprefix("docs/adr/"): row for row in rows}


def statuses(checkout):
    return sorted((record["title"], record["status"]) for record in checkout.json("list"))
