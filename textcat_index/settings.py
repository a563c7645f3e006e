"""The settings that an index is created with and keeps for life."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Settings:
    language: str = "en"
    stemmer: str = "snowball"
    stop_words: tuple[str, ...] = ()
    multi_label: bool = False
