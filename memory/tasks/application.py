from celery import Celery

app = Celery("sidegraph")
app.config_from_object("django.conf:settings", namespace="CELERY")
