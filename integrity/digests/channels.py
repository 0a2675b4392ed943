"""A digest as an e-mail, and as a webhook's JSON."""

import json
import re
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse

from integrity.digests.news import News
from memory.errors import SidegraphError
from memory.recall.text import counted, one_line, some_of
from memory.store.encoding import Json

OPT_OUT_GROUP = "no digest"
_WEBHOOK_SECONDS = 20


class NotDelivered(SidegraphError):
    code = "not-delivered"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one as a GET, and so report success for a digest that went nowhere."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def mail(address: str, news: list[News]) -> None:
    footer = (
        f"You review these repositories at {settings.SIDEGRAPH_SITE_URL}/. To get no more of these, ask an "
        f'administrator to add you to the group "{OPT_OUT_GROUP}".'
    )
    body = "\n\n".join((*map(_paragraph, news), footer))
    message = EmailMessage(subject(news), body, to=[address], headers={"Auto-Submitted": "auto-generated"})
    try:
        message.send()
    except (OSError, ValueError) as error:
        raise NotDelivered(
            f"The e-mail was not sent: {one_line(str(error), 200)}.", fix="Check SIDEGRAPH_EMAIL_URL."
        ) from None


def post(url: str, news: list[News]) -> None:
    body = {"text": "\n".join(map(_chat_line, news)), "repositories": list(map(_as_json, news))}
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        urllib.request.build_opener(_NoRedirects).open(request, timeout=_WEBHOOK_SECONDS).close()
    except (OSError, HTTPException) as error:
        # Such an address is a secret, so nothing that could quote it is kept.
        cause = f"status {error.code}" if isinstance(error, urllib.error.HTTPError) else "no answer"
        raise NotDelivered(f"The webhook gave {cause}.", fix="Check SIDEGRAPH_DIGEST_WEBHOOK.") from None


def subject(news: list[News]) -> str:
    names = some_of([one_line(each.repository.name, 40) for each in news], 3)
    return f"The memory of {names} needs attention"


def _paragraph(news: News) -> str:
    lines = [one_line(news.repository.name), f"  {_page(news)}"]
    if news.days_waited is not None:
        lines += [f"  {_queue_sentence(news)}", f"  {_queue_page(news)}"]
    lines += [f"  Now {state.severity}: [{state.id}] {one_line(state.message, 300)}" for state in news.worse]
    return "\n".join(lines)


def _chat_line(news: News) -> str:
    """Chat services obey mentions and links in a text, so it holds nothing from a record or a branch."""
    name = re.sub(r"[^\w .-]", " ", news.repository.name)
    parts = [f"{state.id} is now {state.severity}." for state in news.worse]
    parts += [_queue_sentence(news)] if news.days_waited is not None else []
    return f"{name}: {' '.join(parts)} {_page(news)}"


def _as_json(news: News) -> Json:
    return {
        "slug": news.repository.pk,
        "name": news.repository.name,
        "url": _page(news),
        "waiting": news.waiting,
        "days_waited": news.days_waited,
        "worse": [
            {"check": state.id, "severity": state.severity, "message": state.message, "fix": state.fix}
            for state in news.worse
        ],
    }


def _queue_sentence(news: News) -> str:
    oldest = counted(news.days_waited or 0, "day")
    return f"Waiting for a verdict: {counted(news.waiting, 'proposal')}, the oldest for {oldest}."


def _page(news: News) -> str:
    return f"{settings.SIDEGRAPH_SITE_URL}{reverse('repository', args=[news.repository.pk])}"


def _queue_page(news: News) -> str:
    return f"{settings.SIDEGRAPH_SITE_URL}{reverse('admin:review')}?repository={news.repository.pk}"
