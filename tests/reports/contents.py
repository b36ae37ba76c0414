"""What a page carries, read without a browser."""

import base64
import json
import re
import zlib

import numpy as np


def unpacked(chunk):
    """The runs of each mask in a chunk."""
    data = zlib.decompress(base64.b64decode(chunk))
    lengths = np.frombuffer(data, "<u4", int.from_bytes(data[:4], "little"), 4)
    low, high = np.frombuffer(data[4 + lengths.nbytes :], np.uint8).astype(int).reshape(2, 3, -1)
    return np.split((low + 256 * high - 128).cumsum(axis=1).T % 2**16, lengths.cumsum()[:-1])


class Contents:
    def __init__(self, path):
        self.text = path.read_text("utf-8")
        found = re.findall(r'<script type="application/json" id="(.*?)">(.*?)</script>', self.text)
        self.blocks = {name: json.loads(text) for name, text in found}
        self.objects = self.blocks["data"]["objects"]

    def runs(self, index):
        """For each of an object's frames, the truth's runs and each method's."""
        masks = [mask for chunk in self.blocks[f"masks-{index}"] for mask in unpacked(chunk)]
        layers = 1 + len(self.blocks["data"]["methods"])
        return [masks[start : start + layers] for start in range(0, len(masks), layers)]

    def masks(self, index):
        """The same as an array of (frames, truth and methods, height, width)."""
        frames, each = self.runs(index), self.objects[index]
        masks = np.zeros((len(frames), len(frames[0]), each["height"], each["width"]), int)
        for frame, layer in np.ndindex(masks.shape[:2]):
            for row, start, stop in frames[frame][layer].tolist():
                masks[frame, layer, row, start:stop] = 1
        return masks
