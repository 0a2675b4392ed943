"""Telling people, at most daily, that a queue is old or that health has worsened."""
