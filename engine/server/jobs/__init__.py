"""Many people, one server: runs queue for a few worker processes, and their results are kept for a while."""

from .request import Request
from .room import Limits, Room, Status, Ticket

__all__ = ["Limits", "Request", "Room", "Status", "Ticket"]
