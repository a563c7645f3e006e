"""Bytes to text, for every reader."""

# Latin-1 reads any bytes, so it is what is left when they are in none of the other three.
UNRECOGNISED = "latin_1"
_CANDIDATES = ["utf_8", "utf_16", "cp1252", UNRECOGNISED]


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, whichever reads all of `data`; or else `UNRECOGNISED`."""
    from charset_normalizer import from_bytes

    # With no chunk to judge by, how odd a text looks cannot outvote valid UTF-8.
    matches = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_CANDIDATES, preemptive_behaviour=False)
    return matches[0].encoding


def text_of(data: bytes, encoding: str | None) -> str:
    """For bytes that must give a text, such as a mail to be filtered: a wrong byte becomes U+FFFD."""
    return data.decode(encoding or encoding_of(data), "replace")


def is_encoding(name: str) -> bool:
    """Python's codecs include some that read no text, such as hex and idna."""
    try:
        text_of(b"\xff", name)
    except (LookupError, ValueError, TypeError):
        return False
    return bool(name)
