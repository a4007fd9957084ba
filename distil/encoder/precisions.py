"""Compare the precisions in which a model can run, without importing torch."""

from wordstill.db.errors import InputError

FASTEST = "fastest"  # As `auto`, but int8 where that is faster. A recipe asks for it with `allow_int8`.
# The significant bits of each precision. `auto` chooses among the floats, of which bf16 has the fewest.
BITS = {"auto": 8, "fp32": 24, "bf16": 8, "fp16": 11, "int8": 7}


def bits_of(precision: str) -> int:
    """Return the significant bits of a precision, by which precisions are compared."""
    if precision == FASTEST:
        return BITS["int8"]
    if precision not in BITS:
        raise InputError(f"There is no precision {precision!r}. Choose from: {', '.join(BITS)}.")
    return BITS[precision]
