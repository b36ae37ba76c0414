"""How much one sequence may hold. docs/limits.md lists these with the server's own."""

MAX_PIXELS = 40_000_000  # 8192 × 4320 fits
MAX_SIDE = 16_384
MAX_RUNS = 5_000_000  # in one side of one frame; pure noise at 4K fits
MAX_OBJECTS = 1_024
MAX_ID = 2**31 - 1
MAX_FRAMES = 250_000  # an hour at 60 frames a second
MAX_FRAME_NUMBER = 2**53  # timestamps fit, and every number is exact as a float
MAX_SCORES = 2_500_000  # objects × frames
MAX_WAITING_BYTES = 256 * 2**20  # what frames keep until their neighbour arrives
MAX_KEPT_BYTES = 384 * 2**20  # its masks on a hidden data set, compressed
MAX_MESSAGE_BYTES = 64 * 2**20
MAX_BATCH_FRAMES = 10_000
MAX_NAME_LENGTH = 256

# Files.
MAX_FILE_BYTES = 64 * 2**20
MAX_MASK_JSON_BYTES = 4 * 2**30  # a data set's run-length masks in one file
MAX_STACK_BYTES = 4 * 2**30  # a sequence in one file
MAX_NESTING = 100
MAX_FOLDERS = 200_000
MAX_ARCHIVE_ENTRIES = 1_000_000
MAX_ARCHIVE_DIRECTORY_BYTES = 256 * 2**20
MAX_ARCHIVE_BYTES = 64 * 2**30
