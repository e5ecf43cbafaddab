"""Where a finding's cell is in the picture."""

from ..story import Story


def slot_of(story: Story, array: str, cell: int, is_read: bool = False) -> int | None:
    """None if the cell is not drawn. Of an array that is drawn twice, the first strip is the one read."""
    strips = [strip for strip in story.strips if strip.array == array and cell in strip.indices]
    if not strips:
        return None
    strip = strips[0 if is_read else -1]
    return strip.first + int(strip.indices.searchsorted(cell))
