"""A laptop reports its health and usage counts."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
