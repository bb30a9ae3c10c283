import sqlite3
from typing import NamedTuple

from backtrail.doctor.deep_check import DeepCheck, deep_check
from backtrail.doctor.installed_config import Check, check_config
from backtrail.doctor.sources import Store, stores
from backtrail.ingest.logs.exclusions import read_exclusions
from backtrail.machine import Machine


class Report(NamedTuple):
    stores: list[Store]
    excluded: list[str]
    deep: DeepCheck | None
    wiring: list[Check] | None


def examine(db: sqlite3.Connection, machine: Machine, *, deep: bool = False, wiring: bool = False) -> Report:
    compared, checks = deep_check(db, machine) if deep else None, check_config(machine) if wiring else None
    return Report(stores(db, machine), list(read_exclusions(machine)), compared, checks)
