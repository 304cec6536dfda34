"""When a schedule's slots fall."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim


@dataclass(frozen=True, slots=True)
class Schedule:
    cron: str
    timezone: str

    def __str__(self) -> str:
        return f"{' '.join(self.cron.lower().split())} {self.timezone}"

    def slots_after(self, moment: float) -> Iterator[float]:
        """A schedule for every hour follows elapsed time. Any other follows the clock on the wall.

        There, a time that daylight saving skips falls when the clock jumps, and one that it repeats falls only once.
        """
        minute, hour, *days = self.cron.split()
        if hour not in ("*", "*/1"):
            # cronsim follows the wall only when neither field starts with a star.
            minute, hour = minute.replace("*", "0-59"), hour.replace("*", "0-23")
        for slot in CronSim(" ".join([minute, hour, *days]), datetime.fromtimestamp(moment, ZoneInfo(self.timezone))):
            # From inside a repeated hour, cronsim offers that hour's first pass.
            if (at := slot.timestamp()) > moment:
                yield (moment := at)

    def spell(self, slot: float) -> str:
        return f"{datetime.fromtimestamp(slot, ZoneInfo(self.timezone)):%a %Y-%m-%d %H:%M %Z}"
