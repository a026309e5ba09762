"""When a cron expression fires. cronsim follows Debian's cron, clock changes included."""

import os
import re
import time
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import tzlocal
from cronsim import CronSim, CronSimError

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter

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


def local_timezone() -> str:
    """The name of this machine's time zone. A zone that has no name is refused, not guessed."""
    variable = os.environ.get("TZ", "").removeprefix(":")
    if variable in available_timezones():
        return variable
    if re.fullmatch(r"(UTC|GMT)[+-]?0", variable):
        return "UTC"
    # tzlocal passes over a rule such as CET-1CEST, and answers with the zone of /etc/localtime.
    name = None if variable and not Path(variable).is_file() else tzlocal.get_localzone_name()
    if name is None and (variable or time.timezone or time.daylight):
        setting = f" (TZ={variable})" if variable else ""
        raise InputError(
            f"This machine's time zone{setting} has no name that a schedule can keep. "
            "Name the zone, as in ",
            Parameter("timezone", "Europe/Berlin"),
            ".",
        )
    return name or "UTC"
