"""GitHub and GitLab say that something was pushed."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
