"""What came of migrating each old job: what blocks it, or which pin must now be raised."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from raylint.engine.upgrades import Migration
from raylint.output.terminal import Terminal
from raylint.output.text import counted, line_location, printable, shown_path


def blocked(migrations: Sequence[Migration], terminal: Terminal) -> Iterator[str]:
    """The examples are code, so they are not wrapped."""
    for each in (migration for migration in migrations if migration.blockers):
        count = counted(len(each.blockers), "blocker")
        sharing = " (they share old code)" if len(each.scripts) > 1 else ""
        heading = f"{_names(each.scripts)}{sharing}: not migrated, because of {count}:"
        yield from terminal.wrap(printable(heading), rest="  ")
        shown: dict[tuple[str, str], str] = {}
        for span, reason, before, after in each.blockers:
            where = line_location(span.path, span.cell, span.start.row)
            yield from terminal.wrap(printable(f"{where}: {reason}"), "  ", "    ")
            if (first := shown.setdefault((before, after), where)) != where:
                yield f"      before and after: as for {first}"
                continue
            for label, code in (("before:", before), ("after:", after)):
                for number, line in enumerate(code.split("\n")):
                    yield f"      {'' if number else label:8}{printable(line)}"


def what_is_left_to_do(migrations: Sequence[Migration]) -> Iterator[str]:
    """For the migrations that have been made."""
    for span, caution in (caution for each in migrations for caution in each.cautions):
        yield f"note: {line_location(span.path, span.cell, span.start.row)}: {caution}"
    leaving = [each for each in migrations if each.old_pins is not None]
    if not leaving:
        return
    wanted = "ray=={}.{}.{}".format(*max(each.version for each in leaving))
    pins = dict.fromkeys(pin for each in leaving for pin in each.old_pins or ())
    places = [
        f"ray{pin.specifier} in {line_location(pin.span.path, pin.span.cell, pin.span.start.row)}"
        for pin in pins
    ]
    scripts = _names([script for each in leaving for script in each.scripts])
    it = "they import" if sum(len(each.scripts) for each in leaving) > 1 else "it imports"
    done = f"Migrated {scripts} and what {it}."
    if places:
        yield f"{done} Now raise the pin to {wanted}: it is {' and '.join(places)}."
    else:
        yield f"{done} Now pin {wanted}: no pin of an older Ray was found."


def _names(scripts: Sequence[str]) -> str:
    return ", ".join(map(shown_path, scripts))
