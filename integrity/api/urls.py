from django.urls import path

from integrity.api import views

urlpatterns = [
    path("repositories/<slug:slug>/health/", views.Health.as_view()),
    path("repositories/<slug:slug>/verify/", views.Verify.as_view()),
    path("repositories/<slug:slug>/stats/", views.Stats.as_view()),
]
