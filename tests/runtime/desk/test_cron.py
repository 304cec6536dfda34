from datetime import datetime
from itertools import islice

import pytest

from runtime.desk.cron import Schedule

SPRING, AUTUMN = "2027-03-28T00:00Z", "2027-10-30T23:00Z"


def slots(cron, after, count, zone="Europe/London"):
    schedule = Schedule(cron, zone)
    found = islice(schedule.slots_after(datetime.fromisoformat(after).timestamp()), count)
    return ", ".join(schedule.spell(slot)[12:] for slot in found)


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 1 * * *", SPRING, "28 02:00 BST, 29 01:30 BST"),
        ("*/20 1 * * *", SPRING, "28 02:00 BST, 29 01:00 BST"),
        ("0 1,2 * * *", SPRING, "28 02:00 BST, 29 01:00 BST"),
        ("30 * * * *", SPRING, "28 00:30 GMT, 28 02:30 BST"),
        ("30 1 * * *", AUTUMN, "31 01:30 BST, 01 01:30 GMT"),
        ("*/30 1 * * *", AUTUMN, "31 01:00 BST, 31 01:30 BST, 01 01:00 GMT"),
        ("30 1 * * *", "2027-10-31T01:10Z", "01 01:30 GMT"),
        ("0 * * * *", AUTUMN, "31 01:00 BST, 31 01:00 GMT, 31 02:00 GMT"),
    ],
)
def test_a_skipped_time_and_a_repeated_time_each_fall_once(cron, after, expected):
    assert slots(cron, after, expected.count(",") + 1) == expected


def test_a_step_of_hours_keeps_the_hour_that_is_skipped():
    assert slots("0 */2 * * *", "2027-03-14T05:30Z", 2, "America/New_York") == "14 03:00 EDT, 14 04:00 EDT"


def test_a_midnight_that_does_not_exist_still_falls():
    assert slots("0 0 * * *", "2027-09-04T12:00Z", 2, "America/Santiago") == "05 01:00 -03, 06 00:00 -03"
