"""A trial batch of one mix."""

from core.common.records import Record


class TicketSettings(Record):
    """What a laboratory sets once for its tickets."""
