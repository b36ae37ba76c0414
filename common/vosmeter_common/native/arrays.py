"""The array types of kernels. Each annotation fixes an element type and a number of dimensions."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Layout(NamedTuple):
    """What a kernel expects of an array, besides that it is C-contiguous."""

    dtype: str
    dimensions: int


Bytes = Annotated[NDArray[np.uint8], Layout("uint8", 1)]
UInt8Table = Annotated[NDArray[np.uint8], Layout("uint8", 2)]
Words = Annotated[NDArray[np.uint64], Layout("uint64", 1)]
WordTable = Annotated[NDArray[np.uint64], Layout("uint64", 2)]
Int32s = Annotated[NDArray[np.int32], Layout("int32", 1)]
Int32Table = Annotated[NDArray[np.int32], Layout("int32", 2)]
Int64s = Annotated[NDArray[np.int64], Layout("int64", 1)]
Int64Table = Annotated[NDArray[np.int64], Layout("int64", 2)]
Float32s = Annotated[NDArray[np.float32], Layout("float32", 1)]
Float32Table = Annotated[NDArray[np.float32], Layout("float32", 2)]
Float64s = Annotated[NDArray[np.float64], Layout("float64", 1)]
Float64Table = Annotated[NDArray[np.float64], Layout("float64", 2)]
