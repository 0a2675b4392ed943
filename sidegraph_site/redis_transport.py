"""Kombu's Redis transport, mended so that a worker outlives losing Redis in the middle of a job."""

from typing import Any

from kombu.transport import redis
from redis import exceptions


class Channel(redis.Channel):
    def _get_pool(self, asynchronous: bool = False) -> Any:
        # The job's message still belongs to the lost connection. Restoring or acknowledging it there raises
        # an AttributeError in Kombu 5.7, which ends the worker; a connection error is logged and survived.
        if self.connection is None or self.connection.client is None:
            raise exceptions.ConnectionError("The connection that delivered this message was lost.")
        return super()._get_pool(asynchronous=asynchronous)  # type: ignore[no-untyped-call]


class Transport(redis.Transport):
    Channel = Channel
