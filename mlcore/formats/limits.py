"""The sizes past which input is refused. Each is far above what annotation projects hold."""

MAX_FILES = 500_000
MAX_FILE_BYTES = 500 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30
MAX_DOCUMENT_LENGTH = 5_000_000
MAX_DOCUMENT_NAME_LENGTH = 400
# File systems stop at 255, and an export adds a suffix and an extension.
MAX_NAME_PART_BYTES = 230
MAX_NESTING = 100
