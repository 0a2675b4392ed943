"""MCP over streamable HTTP."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
