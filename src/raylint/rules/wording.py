"""Phrases that several messages share."""

from __future__ import annotations


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"
