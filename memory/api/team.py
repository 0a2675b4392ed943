"""What a team site adds to a checkout's own answers."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
