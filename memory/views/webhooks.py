"""Where GitHub and GitLab say that a repository has changed. All that it can cause is a fetch."""

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from memory import limits
from memory.models import TaskRun


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, slug: str) -> JsonResponse:
    # Every client of the API loads the routes, and these bring Celery and the ciphers.
    from memory.tasks import runs
    from memory.team import fetching, webhooks

    try:
        body = request.read(limits.REQUEST_BYTES + 1)
    except OSError:
        return _refusal(400, "invalid", "The body was cut short.")
    if len(body) > limits.REQUEST_BYTES:
        return _refusal(
            413, "too-large", "The body is over 4 MB. The next scheduled fetch brings the change."
        )
    if not (remote := webhooks.sender(slug, request.headers, body)):
        return _refusal(403, "not-allowed", "No repository has this address and this secret.")
    fetching.note(remote, notified_at=timezone.now())
    runs.request(TaskRun.Job.FETCH, remote.repository, quietly=True)
    return JsonResponse({"fetch": "queued"}, status=202)


def _refusal(status: int, code: str, message: str) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message}}, status=status)


urlpatterns = [path("<slug:slug>/", webhook, name="webhook")]
