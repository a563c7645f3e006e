"""The limits on documents, wherever they come from."""

MAX_DOCUMENT_BYTES = 16 * 1024 * 1024
MAX_NAME_CHARACTERS = 1000
MAX_LABELS = 2**16 - 1
MAX_TERM_COUNT = 2**31 - 1
