"""When a cron expression fires. cronsim follows Debian's cron, clock changes included."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from mirlink.core.errors import InputError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_after(expression: str, timezone: str, moment: datetime) -> datetime:
    """The first firing after the moment, in UTC."""
    fields = _NICKNAMES.get(expression.lower(), expression)
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"There is no time zone {timezone!r}. Use a name such as Europe/Berlin or UTC."
        ) from error
    try:
        if len(fields.split()) != 5:
            raise CronSimError("It needs five fields")
        # In the hour that the clocks repeat, a firing by the clock can lie before the moment.
        firings = (firing.astimezone(UTC) for firing in CronSim(fields, moment.astimezone(zone)))
        return next(firing for firing in firings if firing > moment)
    except (CronSimError, StopIteration) as error:
        raise InputError(
            f"{expression!r} is no usable cron expression. {str(error) or 'It never fires'}. "
            "Give minute, hour, day, month and weekday, as in '0 3 * * 0' for Sundays at 03:00."
        ) from error
